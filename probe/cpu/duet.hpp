// Two threads on two CPUs, proven to run at the same time.
#pragma once

#include <atomic>
#include <functional>
#include <optional>

#include "probe/cpu/machine.hpp"
#include "probe/runner/reporter.hpp"

namespace hwquirk {

enum class Side { leader, partner };

// Wide enough that neighbours share neither a cache line nor a prefetched pair of them.
inline constexpr std::size_t apart = 256;

inline const char* const one_cpu_reason =
    "this job may use only one CPU, so threads cannot contend";
inline const char* const serialized_reason =
    "threads take turns here and never run at the same time";

class Duet {
 public:
  using Body = std::function<void(Duet&, Side)>;

  // Runs the body on both threads, or says why they could not start or overlap.
  static std::optional<Unknown> run(const Reporter& out, CpuPair cpus, const Body& body);

  // Both sides call this alike. Neither returns before the other has arrived.
  void meet(Side side);

  // The head of a loop that both sides run in step: true while the leader wants more evidence and
  // has patience left. When it returns, both threads are awake.
  bool again(Side side, const std::function<bool()>& leader_wants_more);

  // Only a thread that is running beside this one can bring a condition about at once.
  enum class Wait { at_once, awake, napped };

  template <class Condition>
  static Wait await(Condition condition) {
    if (spin(condition)) return Wait::at_once;
    auto wait = Wait::awake;
    for (auto nap_at = kernel_now() + spin_before_napping; !spin(condition);) {
      if (kernel_now() < nap_at) continue;
      nap_at = nap() + spin_before_napping;
      wait = Wait::napped;
    }
    return wait;
  }

 private:
  static constexpr Nanos spin_before_napping = 150us;

  explicit Duet(const Reporter& out) : out_(out) {}

  // No pause instruction: emulators and hypervisors take it as a cue to switch threads.
  template <class Condition>
  static bool spin(Condition& condition) {
    for (int turn = 0; turn < 8192; ++turn) {
      if (condition()) return true;
    }
    return false;
  }

  static Nanos nap();
  bool arrive(Side side);
  void perform(Side side, const Body& body);
  bool overlap_within(Side side, Nanos limit);
  bool threads_take_turns(Side side);

  struct alignas(apart) Arrivals {
    std::atomic<std::uint32_t> count = 0;
  };

  std::array<Arrivals, 2> arrivals_;
  const Reporter& out_;
  std::atomic<bool> decision_ = false;
  std::atomic<bool> late_ = false;
  std::atomic<bool> partner_spinning_ = false;
  std::optional<Unknown> obstacle_;
};

}  // namespace hwquirk
