// One small experiment for each defect that has broken record and replay.
#include <atomic>

#include "probe/analysis/pmu.hpp"
#include "probe/cpu/arch.hpp"
#include "probe/cpu/check.hpp"
#include "probe/pmu/core_kind.hpp"
#include "probe/pmu/counter.hpp"
#include "quirks/files.hpp"
#include "quirks/linux/fingerprint.hpp"

namespace hwquirk {
namespace {

constexpr std::int64_t defect_runs = 5;
constexpr std::int64_t atomic_operations = 100;

void atomic_adds(std::uint64_t count) {
  static std::atomic<int> cell = 0;
  for (; count > 0; --count) cell.fetch_add(1);
}

// What one more hundred operations add, so that the code around them cancels out.
Disturbed count_operations(const Counter& counter, void (*operations)(std::uint64_t)) {
  return {counter.count_loop(operations, 1, defect_runs).counts,
          counter.count_loop(operations, 1 + atomic_operations, defect_runs).counts,
          atomic_operations};
}

FactRecord refused(const char* event) {
  return unmeasured(lasting(fmt::format("the kernel refuses {}", event)));
}

// Zen runs locked instructions speculatively, and rolling one back does not undo its branch counts.
// A lock event counts those committed that way, and stays at zero once firmware turns it off.
// A hypervisor that filters the event gives zero too, so the control counts locks of every kind.
FactRecord speclockmap(const Core& core) {
  constexpr std::uint64_t speclockmap_commits = 0x0825;
  constexpr std::uint64_t cacheable_locks = 0x0e25;
  const Counter counter(event_attributes(core.kind.raw_type, speclockmap_commits));
  const Counter control(event_attributes(core.kind.raw_type, cacheable_locks));
  if (counter.refusal() != 0 || control.refusal() != 0) return refused("the lock event");
  auto fact = speclockmap_fact(count_operations(counter, atomic_adds),
                               count_operations(control, atomic_adds));
  fact.evidence.emplace("boot", current_boot());  // The cache keeps it for this boot only.
  return fact;
}

// KVM re-creates a counter when the guest enables it again, and its host refused one with IN_TXCP.
FactRecord checkpointed_undercount(perf_event_attr attributes, const Workload& work) {
  constexpr std::uint64_t in_txcp = 1ULL << 33;
  attributes.config |= in_txcp;
  LoopRuns counted{work.sizes[1], {}};
  for (int run = 0; run < defect_runs; ++run) {
    const Counter counter(attributes);
    counter.enable();
    counter.disable();
    counter.enable();
    work.run(static_cast<std::uint64_t>(counted.turns));
    counted.counts.push_back(counter.refusal() != 0 ? 0 : counter.read());
  }
  return checkpointed_undercount_fact(counted);
}

// Xen's handling of the overflow interrupt leaks into the guest's count.
FactRecord overflow_overcount(Event event, perf_event_attr attributes, const Reporter& out) {
  const auto work = workload_of(event);
  const auto& per_interrupt = out.earlier(event_fact(event, "extra_per_1000_interrupts"));
  if (!per_interrupt.value) return unmeasured(per_interrupt.unknown);
  const auto turns = work.sizes[2];
  Disturbed counted{Counter(attributes).count_loop(work.run, turns, defect_runs).counts, {}, 1};
  attributes.sample_period = static_cast<std::uint64_t>(turns * work.per_turn * 3 / 4);
  // A new counter for each run: several overflows in one tick can get it throttled.
  for (int run = 0; run < defect_runs; ++run) {
    const Counter sampling(attributes);
    if (sampling.refusal() != 0) return refused("a sampling event");
    counted.counts.push_back(sampling.count_loop_once(work.run, turns));
  }
  return overflow_overcount_fact(counted, per_interrupt.value->as<std::int64_t>());
}

// To save exits, VMware emulates a short run of instructions between two that trap, uncounted.
FactRecord lost_branch(const perf_event_attr& attributes) {
  const Counter counter(attributes);
  const auto loop = arch::counted_loops().branch_between_cpuids;
  return lost_branch_fact(counter.count_loop(loop, 1, defect_runs),
                          counter.count_loop(loop, 33, defect_runs));
}

// A store-exclusive fails at random, so the retry loop's branch count cannot be replayed.
FactRecord ll_sc(const Core& core) {
  constexpr std::uint64_t exclusive_stores = 0x6f;
  const Counter counter(event_attributes(core.kind.raw_type, exclusive_stores));
  const Disturbed nothing{{0}, {0}, atomic_operations};
  const bool opens = counter.refusal() == 0;
  return ll_sc_fact(
      opens ? count_operations(counter, atomic_adds) : nothing,
      opens ? count_operations(counter, arch::counted_loops().store_exclusive) : nothing,
      arch::advertises("lse"));
}

// Unless frozen, counters also count the firmware's system-management code.
FactRecord freeze_on_smi(const Core& core) {
  const auto setting = read_system_integer(core.kind.sysfs_folder + "/freeze_on_smi");
  return setting ? measured(*setting != 0)
                 : unmeasured(lasting("the kernel has no freeze_on_smi setting here"));
}

Facts measure_defects(const Core& core, const Reporter& out) {
  const auto replay = core.replay();
  if (!replay) return {};
  const auto& vendor = core.kind.processor.vendor;
  const auto loops = arch::counted_loops();
  const auto other_cpus = unmeasured(lasting("the mechanism does not exist on this CPU"));
  Facts facts{
      {"pmu.speclockmap_enabled",
       vendor == "AMD" && core.kind.family >= 0x17 ? speclockmap(core) : other_cpus},
      {"pmu.freeze_on_smi", vendor == "Intel" ? freeze_on_smi(core) : other_cpus},
      {"pmu.atomics_use_ll_sc", loops.store_exclusive != nullptr ? ll_sc(core) : other_cpus},
      {"pmu.overflow_adds_counts", overflow_overcount(*replay, core.usable.at(*replay), out)}};
  if (*replay != Event::conditional_branches) return facts;
  const auto& branches = core.usable.at(*replay);
  facts["pmu.in_txcp_undercounts"] =
      vendor == "Intel" ? checkpointed_undercount(branches, workload_of(*replay)) : other_cpus;
  facts["pmu.branch_between_cpuids_lost"] =
      loops.branch_between_cpuids != nullptr ? lost_branch(branches) : other_cpus;
  return facts;
}

void measure_pmu_defects(const Machine& machine, const Reporter& out) {
  measure_each_kind(machine, out, "pmu.defects",
                    [&](const Core& core) { return measure_defects(core, out); });
}

const CpuCheck pmu_defects_check("pmu.defects", measure_pmu_defects);

}  // namespace
}  // namespace hwquirk
