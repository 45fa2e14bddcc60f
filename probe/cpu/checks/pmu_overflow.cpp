// Overflow signals: whether they come, and how many events late.
#include <atomic>
#include <csignal>

#include "probe/analysis/pmu.hpp"
#include "probe/cpu/check.hpp"
#include "probe/pmu/core_kind.hpp"
#include "probe/pmu/counter.hpp"

namespace hwquirk {
namespace {

// A real-time signal, because those queue and are not merged.
int overflow_signal() { return SIGRTMIN + 1; }

constexpr std::int64_t overshoot = 1000;  // As in the rule of pmu.overflow_overshoot.

std::atomic<int> signals = 0;

Counter signalling_counter(perf_event_attr attributes, std::int64_t period) {
  attributes.sample_period = static_cast<std::uint64_t>(period);
  Counter counter(attributes);
  if (counter.refusal() == 0) counter.send_overflows_as(overflow_signal());
  signals = 0;
  return counter;
}

// No system call is made meanwhile: entering the kernel can itself deliver a late overflow.
bool run_until_signalled(const Workload& work) {
  const std::int64_t most_turns = 100 * work.sizes.back();
  for (std::int64_t turns = 0; signals == 0 && turns < most_turns;
       turns += work.turns_between_looks) {
    work.run(static_cast<std::uint64_t>(work.turns_between_looks));
  }
  return signals != 0;
}

// The kernel stops the counter as it handles the overflow, so what it then holds past the period
// is the skid, free of the signal handler's own instructions.
SkidTrials skid_trials(const perf_event_attr& attributes, const Workload& work, std::int64_t wanted,
                       const Reporter& out) {
  SkidTrials trials{work.period};
  do {
    const auto counter = signalling_counter(attributes, work.period);
    counter.enable_for_one_overflow();
    const bool signalled = run_until_signalled(work);
    const auto skid = counter.read() - work.period;
    if (!signalled && skid < work.period)
      throw CannotMeasure{transient("the counter stopped short of its period")};
    trials.skids.push_back(skid);
    trials.lost += signalled ? 0 : 1;
  } while (std::ssize(trials.skids) < wanted && trials.lost < 2 && !out.out_of_patience());
  return trials;
}

FactRecord delivery_fact(const perf_event_attr& attributes, const Workload& work) {
  constexpr std::int64_t periods = 10;
  const auto counter = signalling_counter(attributes, work.period);
  counter.enable();
  // Reads are few, for the reason above; the last half period lets the last signal arrive.
  std::int64_t turns = work.period;
  work.run(static_cast<std::uint64_t>(turns));
  const auto first = std::max<std::int64_t>(1, counter.read());
  turns = std::max<std::int64_t>(1, ((2 * periods + 1) * work.period / 2 - first) * turns / first);
  work.run(static_cast<std::uint64_t>(std::min(turns, 100 * work.sizes.back())));
  counter.disable();
  const auto due = counter.read() / work.period;
  if (due == 0) return unmeasured(transient("the counter stopped short of its period"));
  return measured(100 * std::int64_t{signals} / due, {{"due", due}, {"delivered", signals.load()}});
}

FactRecord period_change_fact(const perf_event_attr& attributes, const Workload& work) {
  const auto counter = signalling_counter(attributes, INT32_MAX);
  counter.enable_for_one_overflow();
  work.run(1);
  const bool accepted = counter.set_period(static_cast<std::uint64_t>(work.period));
  return measured(accepted && run_until_signalled(work), {{"accepted", accepted}});
}

// Some drivers raise a small period silently on opening, but refuse it here.
FactRecord least_period_fact(const perf_event_attr& attributes, const Workload& work) {
  const auto counter = signalling_counter(attributes, work.period);  // Never enabled.
  std::int64_t refused = 0;
  std::int64_t accepted = work.period;
  while (accepted - refused > 1) {
    const auto middle = refused + (accepted - refused) / 2;
    (counter.set_period(static_cast<std::uint64_t>(middle)) ? accepted : refused) = middle;
  }
  return measured(accepted);
}

void measure_event(Event event, const Core& core, const Reporter& out, Facts& facts) {
  const auto& attributes = core.usable.at(event);
  const auto work = workload_of(event);
  const bool opens = signalling_counter(attributes, work.period).refusal() == 0;
  facts[event_fact(event, "can_overflow")] = measured(opens);
  if (!opens) return;

  const std::int64_t by_default = event == core.replay() ? 200 : 25;
  const auto trials =
      skid_trials(attributes, work, out.options().thorough ? 100 * by_default : by_default, out);
  facts.merge(skid_facts(name_of(event), trials));
  if (trials.lost == 0 && std::ssize(trials.skids) < by_default) {
    // A few trials can show an overshoot, but cannot clear the counter of one.
    const auto too_few = unmeasured(transient("there was too little time for the overflow trials"));
    facts[event_fact(event, "overflows_lost")] = too_few;
    if (std::ranges::max(trials.skids) <= overshoot) facts[event_fact(event, "skid_max")] = too_few;
  }
  facts[event_fact(event, "overflows_delivered_percent")] = delivery_fact(attributes, work);
  facts[event_fact(event, "period_change_works")] =
      trials.lost == 0 ? period_change_fact(attributes, work)
                       : unmeasured(lasting("overflows are lost even without one"));
  if (std::ranges::count(hardware_events, event) == 0) return;
  facts[event_fact(event, "min_period")] = least_period_fact(attributes, work);
  const bool assumes = core.kind.table != nullptr;
  facts[event_fact(event, "margin")] =
      margin_fact(facts.at(event_fact(event, "skid_max")),
                  assumes ? std::optional(core.kind.table->assumed_skid) : std::nullopt);
}

void measure_pmu_overflow(const Machine& machine, const Reporter& out) {
  static_cast<void>(std::signal(overflow_signal(), [](int /*signal*/) { ++signals; }));
  measure_each_kind(machine, out, "pmu.overflow", [&](const Core& core) {
    Facts facts;
    const auto replay = core.replay();
    if (replay) measure_event(*replay, core, out, facts);  // First, while there is time.
    for (const auto& entry : core.usable) {
      if (entry.first != replay) measure_event(entry.first, core, out, facts);
    }
    if (!replay) return facts;
    for (const auto property :
         words("can_overflow", "skid_max", "overflows_lost", "period_change_works", "margin")) {
      const auto own = facts.find(event_fact(*replay, property));
      facts[fact_id("pmu.replay_{}", property)] =
          own != facts.end() ? own->second : unmeasured(lasting("the event cannot overflow"));
    }
    facts[core.kind.fact("margin")] = facts.at("pmu.replay_margin");
    return facts;
  });
}

const CpuCheck pmu_overflow_check("pmu.overflow", measure_pmu_overflow,
                                  AfterEffect::spoils_process);

}  // namespace
}  // namespace hwquirk
