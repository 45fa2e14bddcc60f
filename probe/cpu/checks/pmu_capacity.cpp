// How many counters there are, and what else they can do.
#include <cmath>
#include <list>

#include "probe/cpu/arch.hpp"
#include "probe/cpu/check.hpp"
#include "probe/pmu/core_kind.hpp"
#include "probe/pmu/counter.hpp"
#include "probe/system/trap.hpp"
#include "quirks/files.hpp"

namespace hwquirk {
namespace {

constexpr std::size_t most_counters = 32;

enum class Fate { refused, never_runs, runs };

Fate try_group(const std::vector<perf_event_attr>& members, const Workload& work) {
  std::list<Counter> group;
  for (const auto& member : members) {
    if (group.emplace_back(member, group.empty() ? nullptr : &group.front()).refusal() != 0)
      return Fate::refused;
  }
  group.front().enable();
  work.run(static_cast<std::uint64_t>(work.sizes[1]));
  const bool all_count = std::ranges::all_of(
      group, [](const Counter& counter) { return counter.reading().count > 0; });
  return all_count ? Fate::runs : Fate::never_runs;
}

std::size_t measure_groups(const Core& core, Event event, Facts& facts) {
  const auto work = workload_of(event);
  std::vector<perf_event_attr> members;
  auto fate = Fate::runs;
  while (fate == Fate::runs && members.size() <= most_counters) {
    members.push_back(core.usable.at(event));
    fate = try_group(members, work);
  }
  members.pop_back();
  const Evidence evidence{{"event", name_of(event)}, {"largest_that_runs", members.size()}};
  facts["pmu.counters"] =
      fate == Fate::runs ? at_least(members.size(), evidence) : measured(members.size(), evidence);
  facts["pmu.accepts_group_that_never_runs"] = measured(fate == Fate::never_runs, evidence);
  const auto counters = members.size();
  if (!core.usable.contains(Event::cycles)) return counters;

  members.push_back(core.usable.at(Event::cycles));
  const auto with_cycles = try_group(members, work);
  facts["pmu.cycles_counter_is_extra"] = measured(with_cycles == Fate::runs);
  if (with_cycles == Fate::never_runs) facts["pmu.accepts_group_that_never_runs"].value = true;
  // The kernel accepts a group that would fit an empty PMU, and the watchdog counts cycles.
  const auto watchdog = read_system_integer("/proc/sys/kernel/nmi_watchdog").value_or(0);
  facts["pmu.watchdog_takes_counter"] =
      measured(watchdog != 0 && with_cycles == Fate::never_runs, {{"nmi_watchdog", watchdog}});
  return counters;
}

// Twice as many events as counters, until each has had a turn.
FactRecord multiplexing_fact(perf_event_attr attributes, const Workload& work, std::size_t counters,
                             const Reporter& out) {
  if (work.per_turn == 0) return unmeasured(lasting(arch::no_code_reason));
  attributes.pinned = 0;
  std::list<Counter> events;
  while (events.size() < 2 * counters) events.emplace_back(attributes);
  // Each enabling reschedules the others, which is time with nothing to count: it is left out.
  for (const auto& event : events) event.enable();
  const auto read_all = [&] {
    std::vector<Reading> readings;
    std::ranges::transform(events, std::back_inserter(readings), &Counter::reading);
    return readings;
  };
  constexpr std::int64_t a_turn_ns = 2'000'000;
  const auto end = kernel_now(CLOCK_THREAD_CPUTIME_ID) + 28ms * out.effort(1);
  const auto before = read_all();
  std::int64_t turns = 0;
  do {
    work.run(static_cast<std::uint64_t>(2 * work.sizes.back()));
    turns += 2 * work.sizes.back();
  } while ((out.options().thorough ||
            events.back().reading().running_ns - before.back().running_ns < a_turn_ns) &&
           kernel_now(CLOCK_THREAD_CPUTIME_ID) < end);
  const auto after = read_all();

  double worst = 0;
  std::int64_t scaled = 0;
  for (std::size_t i = 0; i < after.size(); ++i) {
    const auto running = after[i].running_ns - before[i].running_ns;
    const auto enabled = after[i].enabled_ns - before[i].enabled_ns;
    // In a brief turn, the time that the readings themselves take would be most of the error.
    if (running < std::max(a_turn_ns, enabled / 4) || running == enabled) continue;
    const double estimate = static_cast<double>(after[i].count - before[i].count) *
                            static_cast<double>(enabled) / static_cast<double>(running);
    worst = std::max(worst, std::fabs(estimate / static_cast<double>(turns * work.per_turn) - 1));
    ++scaled;
  }
  if (scaled == 0) return unmeasured(lasting("the kernel did not rotate the events"));
  return measured(std::llround(worst * 1e6), {{"events", events.size()}, {"scaled", scaled}});
}

FactRecord user_read_fact(perf_event_attr attributes, const Workload& work) {
  const auto loops = arch::counted_loops();
  if (loops.read_counter == nullptr) return unmeasured(lasting(arch::no_code_reason));
  attributes.config1 = loops.config1_for_user_reads;
  const Counter counter(attributes);
  if (counter.refusal() != 0) return measured(false, {{"offered", false}});
  const SampleBuffer buffer(counter);
  const auto* const page = buffer.control();
  if (page == nullptr) return unmeasured(transient("the counter's page cannot be mapped"));
  counter.enable();
  const auto turns = work.sizes[1];
  for (int attempt = 0; attempt < 100; ++attempt) {
    const auto sequence = page->lock;
    const auto index = page->index;
    if (page->cap_user_rdpmc == 0 || index == 0) return measured(false, {{"offered", false}});
    std::uint64_t advance = 0;
    const int signal = signal_raised_by([&] {
      const auto before = loops.read_counter(index);
      work.run(static_cast<std::uint64_t>(turns));
      advance = (loops.read_counter(index) - before) & UINT32_MAX;  // No counter is narrower.
    });
    if (page->lock != sequence) continue;  // The kernel moved or rewrote the counter meanwhile.
    if (signal != 0) return measured(false, {{"offered", true}, {"raises", signal_name(signal)}});
    return measured(std::cmp_greater_equal(advance, turns),
                    {{"offered", true}, {"turns", turns}, {"counted", advance}});
  }
  return unmeasured(transient("the thread was rescheduled on every attempt"));
}

void measure_precise_levels(perf_event_attr attributes, const Workload& work, Facts& facts) {
  attributes.sample_period = static_cast<std::uint64_t>(work.period);
  attributes.sample_type = PERF_SAMPLE_IP;
  attributes.precise_ip = 3;
  while (attributes.precise_ip > 0 && Counter(attributes).refusal() != 0) --attributes.precise_ip;
  const std::uint64_t level = attributes.precise_ip;
  facts["pmu.precise_ip_accepted"] = measured(level);

  // Some drivers accept any level and ignore it; the kernel marks the samples that are exact.
  const Counter counter(attributes);
  const SampleBuffer buffer(counter);
  counter.enable();
  if (level >= 2) work.run(static_cast<std::uint64_t>(work.sizes.back()));
  counter.disable();
  const auto samples = buffer.samples();
  const auto exact = std::ranges::count_if(
      samples, [](const auto& sample) { return (sample.misc & PERF_RECORD_MISC_EXACT_IP) != 0; });
  facts["pmu.precise_ip_exact"] =
      level >= 2 && samples.empty()
          ? unmeasured(lasting("the precise event gave no sample"))
          : measured(exact > 0, {{"samples", samples.size()}, {"exact", exact}});
}

FactRecord breakpoint_slots_fact(const perf_event_attr& attributes) {
  std::list<Counter> held;
  while (held.size() < most_counters) {
    if (held.emplace_back(attributes).refusal() != 0) return measured(held.size() - 1);
  }
  return at_least(held.size());
}

Facts measure_core(const Core& core, const Reporter& out) {
  Facts facts;
  const auto& usable = core.usable;
  if (usable.contains(Event::breakpoint))
    facts["pmu.breakpoint_slots"] = breakpoint_slots_fact(usable.at(Event::breakpoint));
  if (usable.contains(Event::cycles))
    measure_precise_levels(usable.at(Event::cycles), workload_of(Event::cycles), facts);
  // Branches where they work, since instructions may also take a fixed counter.
  const auto event = usable.contains(Event::branches) ? Event::branches : Event::instructions;
  if (!usable.contains(event)) return facts;
  const auto counters = measure_groups(core, event, facts);
  if (counters == 0) throw CannotMeasure{transient("another user of the PMU took every counter")};
  facts["pmu.multiplexing_error_ppm"] =
      multiplexing_fact(usable.at(event), workload_of(event), counters, out);
  facts["pmu.user_reads_work"] = user_read_fact(usable.at(event), workload_of(event));
  return facts;
}

void measure_pmu_capacity(const Machine& machine, const Reporter& out) {
  measure_each_kind(machine, out, "pmu.capacity",
                    [&](const Core& core) { return measure_core(core, out); });
}

const CpuCheck pmu_capacity_check("pmu.capacity", measure_pmu_capacity);

}  // namespace
}  // namespace hwquirk
