// Which events really count. One that opens proves nothing until it has counted a known loop.
#include "probe/cpu/check.hpp"
#include "probe/pmu/access.hpp"
#include "probe/pmu/counter.hpp"
#include "probe/pmu/encodings.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

// Another profiler may let go of the counters, so such a run is not kept for good.
FactRecord no_free_counter(Evidence evidence = {}) {
  return unmeasured(transient("another user of the PMU holds the counters"), std::move(evidence));
}

struct Trial {
  CounterState state;
  std::string detail;
};

Trial try_event(Event event, const perf_event_attr& attributes) {
  const Counter counter(attributes);
  if (const int error = counter.refusal()) {
    return {error == EACCES || error == EPERM ? CounterState::denied : CounterState::absent,
            error_text(error)};
  }
  const auto work = workload_of(event);
  const auto turns = work.sizes[2];
  counter.enable();
  work.run(static_cast<std::uint64_t>(turns));
  const auto reading = counter.reading();
  if (reading.running_ns == 0) return {CounterState::unscheduled, "never scheduled"};
  // A code that means something else on this CPU picks up a few stray counts, but not the loop.
  const bool counts_the_loop = reading.count > turns * work.per_turn / 16;
  return {counts_the_loop ? CounterState::usable : CounterState::silent_zero,
          fmt::format("counted {}", reading.count)};
}

// Takes the first encoding that counts, else reports the one that got furthest.
CounterState resolve(Event event, const CoreKind& kind, Facts& facts,
                     std::map<Event, perf_event_attr>& usable) {
  auto best = CounterState::absent;
  Evidence tried;
  facts[event_fact(event, "source")] = facts[event_fact(event, "code")] =
      unmeasured(lasting("no encoding of the event opens"));
  for (const auto& encoding : encodings_of(event, kind)) {
    const auto attributes = event_attributes(encoding.type, encoding.code);
    const auto trial = try_event(event, attributes);
    tried.emplace(encoding.source, fmt::format("{:#x}: {}", encoding.code, trial.detail));
    if (trial.state < std::min(best, CounterState::denied)) {
      facts[event_fact(event, "source")] = measured(encoding.source);
      facts[event_fact(event, "code")] = measured(encoding.code, {{"type", encoding.type}});
    }
    best = std::min(best, trial.state);
    if (best == CounterState::usable) {
      usable[event] = attributes;
      break;
    }
  }
  facts[event_fact(event, "state")] =
      tried.empty() ? unmeasured(lasting("no code for the event is known on this CPU"))
      : best == CounterState::unscheduled ? no_free_counter(tried)
                                          : measured(name_of(best), tried);
  return best;
}

FactRecord state_fact(const PerfObstacle& obstacle) {
  return measured(name_of(obstacle.state),
                  {{"cause", obstacle.cause}, {"remedy", obstacle.remedy}});
}

void measure_pmu_state(const Machine& machine, const Reporter& out) {
  if (const auto obstacle = find_perf_obstacle()) {
    out.report("pmu.state", state_fact(*obstacle));
    throw CannotMeasure{lasting(obstacle->cause)};
  }
  [[maybe_unused]] const auto hold = hold_pmu();
  auto best = CounterState::absent;
  bool crowded = false;
  std::vector<std::pair<std::string, Facts>> by_kind;
  for (const auto& kind : core_kinds(machine)) {
    const Pinned pinned(kind.nearest_cpu());
    auto& facts = by_kind.emplace_back(kind.name, Facts{}).second;
    std::map<Event, perf_event_attr> usable;
    for (const auto event : hardware_events) {
      const auto state = resolve(event, kind, facts, usable);
      best = std::min(best, state);
      crowded |= state == CounterState::unscheduled;
    }
    for (const auto event : software_events) {
      const auto trial = try_event(event, software_attributes(event));
      facts[event_fact(event, "state")] = measured(name_of(trial.state), {{"trial", trial.detail}});
      if (trial.state == CounterState::usable) usable[event] = software_attributes(event);
    }
    if (crowded) continue;  // The events that are left say nothing of the machine.
    const auto replay = replay_event(kind, usable);
    facts["pmu.replay_event"] =
        replay ? measured(name_of(*replay))
               : unmeasured(lasting("no event that replay uses is known to count here"));
    facts[kind.fact("events")] =
        measured(describe_usable(usable), {{"kind", kind.name}, {"cpus", kind.cpus.size()}});
  }
  auto worst = worst_of_kinds(by_kind);
  if (crowded) worst.erase("pmu.replay_event");
  out.report(worst);
  out.report("pmu.core_kinds", measured(by_kind.size()));

  const auto& hypervisor = machine.identity.hypervisor;
  out.report("pmu.state", best == CounterState::usable
                              ? measured(name_of(best))
                              : state_fact(explain_hardware_state(
                                    best, !hypervisor.empty() && hypervisor != "none")));
  if (crowded) throw CannotMeasure{no_free_counter().unknown};
  throw CannotMeasure{lasting("this job has no such kind of core")};
}

const CpuCheck pmu_state_check("pmu.state", measure_pmu_state);

}  // namespace
}  // namespace hwquirk
