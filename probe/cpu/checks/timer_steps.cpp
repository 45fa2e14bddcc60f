// Each clock on one CPU: its first read, its steps, and whether it advances or goes back.
#include <cmath>

#include "probe/analysis/clock_steps.hpp"
#include "probe/cpu/check.hpp"
#include "probe/cpu/clocks.hpp"
#include "quirks/linux/fingerprint.hpp"

namespace hwquirk {
namespace {

constexpr Nanos longest_plausible_tick = 1500ms;
constexpr Nanos shortest_wait_for_a_tick = 250ms;
constexpr std::size_t steps_that_settle_a_burst = 8;

// One clock under observation.
struct Watch {
  Clock clock;
  std::optional<Nanos> claimed;
  StepTally tally;
  std::int64_t first_value = 0;
  Nanos first_time{};
  std::int64_t value = 0;
  Nanos time{};  // Just before `value` was read.
  bool moved_after_burst = false;
  int whole_ticks_seen = 0;

  [[nodiscard]] bool step_is_known() const {
    return tally.forward_steps.size() >= steps_that_settle_a_burst || whole_ticks_seen >= 3;
  }
  [[nodiscard]] double ns_per_unit() const {
    if (clock.kind != ClockKind::counter || value <= first_value) return 1;
    return static_cast<double>((time - first_time).count()) /
           static_cast<double>(value - first_value);
  }
};

std::optional<Nanos> claimed_resolution(const Clock& clock) {
  if (clock.kind == ClockKind::counter) return std::nullopt;
  timespec resolution{};
  if (clock_getres(clock.id, &resolution) != 0) return std::nullopt;
  return std::chrono::seconds(resolution.tv_sec) + Nanos(resolution.tv_nsec);
}

// The runner reads no libc clock, so this is the first read that the process has ever made.
FactRecord first_read_fact(const Clock& clock, std::int64_t first, Nanos taken_at) {
  const std::int64_t second = clock.read();
  // Wide enough for a coarse tick, a fast counter or a scaled clock; not for a missing timebase.
  const auto leeway = 100 * (kernel_now() - taken_at) + 2s;
  const bool near = std::fabs(static_cast<double>(second) - static_cast<double>(first)) <=
                    static_cast<double>(leeway.count());
  const bool may_be_zero = clock.kind == ClockKind::cpu_time;
  if (near && (first != 0 || may_be_zero)) return measured(true);
  return measured(false, {{"first", first}, {"second", second}});
}

void read_burst(Watch& watch, std::int64_t reads) {
  std::vector<std::int64_t> readings(1024);
  watch.first_time = kernel_now();
  readings.back() = watch.first_value = watch.clock.read();
  // Polling is too slow to see single ticks of a few microseconds, so the burst must.
  while (watch.tally.reads < reads || (watch.tally.reads < 32768 && !watch.step_is_known())) {
    readings.front() = readings.back();
    for (std::size_t i = 1; i < readings.size(); ++i) readings[i] = watch.clock.read();
    watch.tally.add(readings);
  }
  watch.time = kernel_now();
  watch.value = watch.clock.read();
}

// A jump that was seen across a preemption may be several ticks, so it does not count as a step.
void poll(Watch& watch) {
  const auto time = kernel_now();
  const auto value = watch.clock.read();
  const auto unwatched = kernel_now() - std::exchange(watch.time, time);
  const auto previous = std::exchange(watch.value, value);
  watch.moved_after_burst |= value > previous;
  const Nanos step(std::llround(static_cast<double>(value - previous) * watch.ns_per_unit()));
  const bool as_claimed = watch.claimed && abs(step - *watch.claimed) * 100 < *watch.claimed;
  const bool whole_tick = as_claimed || step > 2 * unwatched;
  if (value <= previous || whole_tick) watch.tally.add(std::array{previous, value});
  if (whole_tick) watch.whole_ticks_seen += as_claimed ? 3 : 1;
}

// All slow clocks share one wait. Returns how long it lasted.
Nanos wait_for_ticks(std::vector<Watch>& watches, Nanos limit) {
  const auto start = kernel_now();
  const auto settled = [](const Watch& watch) {
    return watch.moved_after_burst && watch.step_is_known();
  };
  for (auto awake_since = start;
       !std::ranges::all_of(watches, settled) && kernel_now() < start + limit;) {
    for (auto& watch : watches) {
      if (!settled(watch)) poll(watch);
    }
    // A thread that only spins is preempted at the very ticks that it is waiting to see.
    if (kernel_now() > awake_since + 500us) {
      sleep_for(10us);
      awake_since = kernel_now();
    }
  }
  return kernel_now() - start;
}

// A clock that adds a constant for each read moves, but no further over a sleep than without one.
bool moves_only_when_read(const Watch& watch) {
  if (watch.tally.repeats > 0 || watch.tally.forward_steps.empty()) return false;
  const auto start = kernel_now();
  const auto before = watch.clock.read();
  sleep_for(std::max<Nanos>(200us, 10 * (kernel_now() - start)));
  const auto moved = static_cast<double>(watch.clock.read() - before);
  return moved >= 0 && moved <= 2 * watch.tally.smallest_step();
}

void report(const Watch& watch, Nanos waited, const Reporter& out) {
  const auto& [clock, tally] = std::tie(watch.clock, watch.tally);
  const auto in_ns = [&](double units) { return std::llround(units * watch.ns_per_unit()); };
  auto back = measured(tally.backward_steps, {{"reads", tally.reads}});
  if (tally.backward_steps > 0)
    back.evidence.emplace("largest_ns", in_ns(static_cast<double>(tally.largest_backward)));
  clock.report(out, "backward_steps", back);

  auto advances = measured(true);
  auto step = unmeasured(transient("the machine was too busy to see a single tick"));
  auto granularity = step;
  if (!watch.moved_after_burst && waited < shortest_wait_for_a_tick) {
    advances = step = granularity =
        unmeasured(transient("the timeout left too little time to wait for a tick"));
  } else if (!watch.moved_after_burst || (clock.is_main() && moves_only_when_read(watch))) {
    advances = measured(false, {{"waited_ns", waited}, {"last_reading", watch.value}});
    step = granularity = unmeasured(lasting("the clock does not advance with real time"));
  } else if (watch.step_is_known() || watch.whole_ticks_seen > 0) {
    step = measured(in_ns(tally.smallest_step()), {{"steps", tally.forward_steps.size()}});
    granularity = measured(std::max(1LL, in_ns(tally.granularity())),
                           {{"repeats", tally.repeats}, {"reads", tally.reads}});
  }
  clock.report(out, "advances", advances);
  clock.report(out, "step_ns", step);
  clock.report(out, "granularity_ns", granularity);
}

void measure_timer_steps(const Machine& /*machine*/, const Reporter& out) {
  const auto source = current_clocksource();
  out.report("timer.clocksource",
             source.empty() ? unmeasured(lasting("/sys does not show it")) : measured(source));
  const Pinned pinned(current_cpu());
  std::vector<Watch> watches;
  for (const auto& clock : all_clocks()) {
    std::int64_t first = 0;
    const auto start = kernel_now();
    if (const auto why = clock.obstacle(&first)) {
      for (const auto property :
           words("first_read_valid", "backward_steps", "advances", "step_ns", "granularity_ns")) {
        clock.report(out, property, unmeasured(*why));
      }
    } else {
      clock.report(out, "first_read_valid", first_read_fact(clock, first, start));
      watches.push_back({clock, claimed_resolution(clock)});
    }
    if (clock.kind == ClockKind::counter) continue;
    const auto claimed = claimed_resolution(clock);
    clock.report(out, "resolution_claimed_ns",
                 claimed ? measured(*claimed) : unmeasured(lasting("clock_getres fails")));
  }
  // The counter first: the longer it is watched, the better its ticks convert to time.
  std::ranges::reverse(watches);
  for (auto& watch : watches) read_burst(watch, out.effort(watch.clock.is_main() ? 131072 : 2048));
  const auto waited =
      wait_for_ticks(watches, std::min(longest_plausible_tick, out.patience_left()));
  for (const auto& watch : watches) report(watch, waited, out);
}

const CpuCheck timer_steps_check("timer.steps", measure_timer_steps);

}  // namespace
}  // namespace hwquirk
