// Every atomic operation, under contention that an unlocked control shows to be real.
#include <bit>
#include <memory>

#include "probe/cpu/arch.hpp"
#include "probe/cpu/atomic_trial.hpp"
#include "probe/cpu/check.hpp"
#include "probe/cpu/libatomic.hpp"
#include "probe/system/trap.hpp"

namespace hwquirk {
namespace {

using enum AtomicOperation;

template <class T>
struct Native {
  void add(T* cell, T step) const { std::atomic_ref(*cell).fetch_add(step); }
  T exchange(T* cell, T next) const { return std::atomic_ref(*cell).exchange(next); }
  bool compare_exchange(T* cell, T& expected, T next) const {
    return std::atomic_ref(*cell).compare_exchange_strong(expected, next);
  }
  T fetch_or(T* cell, T bits) const { return std::atomic_ref(*cell).fetch_or(bits); }
  T fetch_and(T* cell, T bits) const { return std::atomic_ref(*cell).fetch_and(bits); }
  T fetch_xor(T* cell, T bits) const { return std::atomic_ref(*cell).fetch_xor(bits); }
};

struct Experiment {
  FactId id;
  std::unique_ptr<AtomicTrial> trial;
  std::unique_ptr<AtomicTrial> control;
  std::int64_t rounds = 0;
  std::int64_t wrong_rounds = 0;
  std::int64_t interleavings = 0;
  std::int64_t control_failures = 0;

  [[nodiscard]] bool contended(const Reporter& out) const {
    return interleavings >= out.effort(500) && control_failures > 0;
  }
};

using Experiments = std::vector<Experiment>;

template <AtomicOperation operation, class T, class Access>
void plan(Experiments& all, FactId id, Access access) {
  all.push_back({std::move(id), std::make_unique<AtomicTrialOf<operation, T, Access>>(access),
                 std::make_unique<AtomicTrialOf<operation, T, Unlocked<T>>>()});
}

template <class T, class Access = Native<T>>
void plan_type(Experiments& all, std::string_view type, Access access = {}) {
  plan<add, T>(all, fact_id("atomic.add_{}", type), access);
  plan<exchange, T>(all, fact_id("atomic.exchange_{}", type), access);
  plan<cas, T>(all, fact_id("atomic.cas_{}", type), access);
  if constexpr (std::is_integral_v<T> && sizeof(T) <= 8) {
    plan<bitwise, T>(all, fact_id("atomic.bitwise_{}", type), access);
  }
}

#ifdef __SIZEOF_INT128__
template <class T>
struct ThroughLibatomic {
  const Libatomic* library = nullptr;

  void add(T* cell, T step) const { library->fetch_add(cell, step, __ATOMIC_SEQ_CST); }
  T exchange(T* cell, T next) const { return library->exchange(cell, next, __ATOMIC_SEQ_CST); }
  bool compare_exchange(T* cell, T& expected, T next) const {
    auto seen = std::bit_cast<Libatomic::Word>(expected);
    const bool swapped = library->compare_exchange(
        cell, &seen, std::bit_cast<Libatomic::Word>(next), __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    expected = std::bit_cast<T>(seen);
    return swapped;
  }
};

struct Instruction128 {
  decltype(arch::Atomics::cas_128) instruction = nullptr;

  bool compare_exchange(__uint128_t* cell, __uint128_t& expected, __uint128_t next) const {
    const auto wanted = std::bit_cast<arch::Words128>(expected);
    const auto seen = instruction(reinterpret_cast<arch::Words128*>(cell), wanted,
                                  std::bit_cast<arch::Words128>(next));
    expected = std::bit_cast<__uint128_t>(seen);
    return seen == wanted;
  }
};

void plan_wide(Experiments& all, const Libatomic& library, const Reporter& out) {
  if (!library.obstacle()) {
    plan_type<__uint128_t>(all, "i128", ThroughLibatomic<__uint128_t>{&library});
    using Complex = std::complex<double>;  // A CAS loop is the only way to add one.
    plan<cas, Complex>(all, "atomic.add_complex_f64", ThroughLibatomic<Complex>{&library});
  }
  const auto cpu = arch::atomics();
  if (cpu.cas_128 == nullptr) return;
  arch::Words128 cell{};
  const int signal = signal_raised_by([&] { cpu.cas_128(&cell, {}, {}); });
  if (cpu.cas_128_advertised && signal == 0) {
    plan<cas, __uint128_t>(all, "atomic.cas_128", Instruction128{cpu.cas_128});
  } else {
    out.report("atomic.cas_128",
               measured(false, {{"advertised", cpu.cas_128_advertised},
                                {"executing", signal == 0 ? "works" : signal_name(signal)}}));
  }
}
#else
void plan_wide(Experiments& /*all*/, const Libatomic& /*library*/, const Reporter& /*out*/) {}
#endif

void settle(Experiment& experiment) {
  ++experiment.rounds;
  experiment.wrong_rounds += experiment.trial->settle() ? 0 : 1;
}

void contend(Experiment& experiment, Duet& duet, Side side, const Reporter& out) {
  const auto wants_more = [&] {
    return experiment.wrong_rounds == 0 && !experiment.contended(out);
  };
  while (duet.again(side, wants_more)) {
    const int interleavings = experiment.trial->work(side);
    duet.meet(side);
    experiment.control->work(side);
    duet.meet(side);
    if (side != Side::leader) continue;
    settle(experiment);
    experiment.interleavings += interleavings;
    experiment.control_failures += experiment.control->settle() ? 0 : 1;
  }
}

void report(const Experiments& all, const Unknown& without_contention, const Reporter& out) {
  std::vector<std::string_view> wrong;
  bool all_contended = true;
  for (const auto& one : all) {
    out.report(one.id,
               measured(one.wrong_rounds == 0, {{"rounds", one.rounds},
                                                {"wrong_rounds", one.wrong_rounds},
                                                {"interleavings", one.interleavings},
                                                {"control_failures", one.control_failures}}));
    if (one.wrong_rounds != 0) wrong.emplace_back(one.id.text());
    all_contended = all_contended && one.contended(out);
  }
  out.report("atomic.wrong_operations",
             wrong.empty() && !all_contended
                 ? unmeasured(without_contention)
                 : measured(fmt::to_string(fmt::join(wrong, " ")), {{"operations", all.size()}}));
}

void measure_atomic_operations(const Machine& machine, const Reporter& out) {
  const auto mechanism = arch::atomics().mechanism;
  const auto no_code = unmeasured(lasting(arch::no_code_reason));
  out.report("atomic.mechanism", mechanism.empty() ? no_code : measured(mechanism));
  if (arch::atomics().cas_128 == nullptr) out.report("atomic.cas_128", no_code);

  const Libatomic library;
  Experiments all;
  plan_type<std::uint8_t>(all, "i8");
  plan_type<std::uint16_t>(all, "i16");
  plan_type<std::uint32_t>(all, "i32");
  plan_type<std::uint64_t>(all, "i64");
  plan_type<float>(all, "f32");
  plan_type<double>(all, "f64");
  plan_wide(all, library, out);

  for (auto& experiment : all) {  // Alone first: that much can be known on one CPU.
    experiment.trial->work(Side::leader);
    experiment.trial->work(Side::partner);
    settle(experiment);
  }
  std::optional<Unknown> obstacle = lasting(one_cpu_reason);
  if (const auto pairs = machine.contending_pairs(); !pairs.empty()) {
    obstacle = Duet::run(out, pairs.front(), [&](Duet& duet, Side side) {
      for (auto& experiment : all) contend(experiment, duet, side, out);
    });
  }
  report(all, obstacle.value_or(transient("the machine was too busy to prove contention")), out);
  if (const auto why = library.obstacle()) throw CannotMeasure{*why};
}

const CpuCheck atomic_operations_check("atomic.operations", measure_atomic_operations);

}  // namespace
}  // namespace hwquirk
