// One atomic operation, run by two sides on one cell, with a test that nothing was lost.
#pragma once

#include <array>
#include <atomic>
#include <complex>
#include <cstring>

#include "probe/cpu/duet.hpp"

namespace hwquirk {

enum class AtomicOperation { add, exchange, cas, bitwise };
constexpr auto names_of(AtomicOperation /*tag*/) {
  return words("add", "exchange", "cas", "bitwise");
}

class AtomicTrial {
 public:
  static constexpr int operations_per_round = 1024;

  AtomicTrial() = default;
  AtomicTrial(const AtomicTrial&) = delete;
  AtomicTrial& operator=(const AtomicTrial&) = delete;
  virtual ~AtomicTrial() = default;

  // Returns how often the other side had been at the cell since this one's last operation.
  virtual int work(Side side) = 0;
  // After both sides have worked: whether the round came out right. Starts the next round.
  virtual bool settle() = 0;
};

// The control: the same operations as a plain load and store, which contention must break.
template <class T>
struct Unlocked {
  template <class Change>
  static T update(T* cell, Change change) {
    asm volatile("" ::: "memory");
    const T old = *cell;
    asm volatile("" ::: "memory");
    *cell = static_cast<T>(change(old));
    return old;
  }
  void add(T* cell, T step) const {
    update(cell, [&](T old) { return old + step; });
  }
  T exchange(T* cell, T next) const {
    return update(cell, [&](T /*old*/) { return next; });
  }
  bool compare_exchange(T* cell, T& expected, T next) const {
    const T wanted = expected;
    expected = update(cell, [&](T old) { return old == wanted ? next : old; });
    return expected == wanted;
  }
  T fetch_or(T* cell, T bits) const {
    return update(cell, [&](T old) { return old | bits; });
  }
  T fetch_and(T* cell, T bits) const {
    return update(cell, [&](T old) { return old & bits; });
  }
  T fetch_xor(T* cell, T bits) const {
    return update(cell, [&](T old) { return old ^ bits; });
  }
};

// An amount that keeps floats exact, and that carries between the halves of an integer.
template <class T>
constexpr T trial_step() {
  if constexpr (std::is_same_v<T, std::complex<double>>) {
    return {1, -2};
  } else if constexpr (std::is_floating_point_v<T>) {
    return 1;
  } else {
    return static_cast<T>(static_cast<T>(~T{0}) / 5 * 3);  // 0x99...9, which is odd.
  }
}

template <AtomicOperation operation, class T, class Access>
class AtomicTrialOf final : public AtomicTrial {
 public:
  explicit AtomicTrialOf(Access access = {}) : access_(access) {}

  int work(Side side) override {
    T balance{};
    T token = side == Side::leader ? T{} : step;
    int interleavings = 0;
    for (int i = 0; i < operations_per_round; ++i) {
      token = i % 32 == 0 ? step : static_cast<T>(token + step);
      balance = static_cast<T>(balance + operate(side, token));
      if (shared_.last_visitor.load(std::memory_order_relaxed) != side) {
        shared_.last_visitor.store(side, std::memory_order_relaxed);
        ++interleavings;
      }
    }
    balances_[side == Side::leader ? 0 : 1] = balance;
    return interleavings;
  }

  bool settle() override {
    const auto total =
        static_cast<T>(std::exchange(shared_.cell, T{}) + balances_[0] + balances_[1]);
    return !shared_.bit_was_wrong.exchange(false) && total == T{};
  }

 private:
  static constexpr T step = trial_step<T>();

  // Returns what the operation took out of the cell, so that cell and balances sum to zero.
  T operate(Side side, T token) {
    T* const cell = &shared_.cell;
    if constexpr (operation == AtomicOperation::add) {
      access_.add(cell, token);
      return static_cast<T>(T{} - token);
    } else if constexpr (operation == AtomicOperation::exchange) {
      return static_cast<T>(access_.exchange(cell, token) - token);
    } else if constexpr (operation == AtomicOperation::cas) {
      T seen{};  // Stale on purpose: a failing compare is tested too, even on one CPU.
      while (!access_.compare_exchange(cell, seen, static_cast<T>(seen + token))) {
      }
      return static_cast<T>(T{} - token);
    } else {
      // Only this side touches this bit, so each operation must find it as the last one left it.
      const auto bit = static_cast<T>(side == Side::leader ? T{1} : T{1} << (8 * sizeof(T) - 1));
      if ((access_.fetch_or(cell, bit) & bit) != 0 || (access_.fetch_xor(cell, bit) & bit) == 0 ||
          (access_.fetch_xor(cell, bit) & bit) != 0 ||
          (access_.fetch_and(cell, static_cast<T>(~bit)) & bit) == 0) {
        shared_.bit_was_wrong = true;
      }
      return T{};
    }
  }

  struct alignas(apart) Shared {
    T cell{};
    std::atomic<Side> last_visitor = Side::leader;
    std::atomic<bool> bit_was_wrong = false;
  };

  Shared shared_;
  std::array<T, 2> balances_{};
  Access access_;
};

}  // namespace hwquirk
