// libc's sleeps, timed by the kernel's clock.
#include <sys/prctl.h>

#include "probe/analysis/statistics.hpp"
#include "probe/cpu/check.hpp"
#include "probe/system/scheduling.hpp"

namespace hwquirk {
namespace {

constexpr Nanos asked = 100us;

// Takes turns between libc's two calls. Empty if the sleep says that it was interrupted.
std::optional<Nanos> overshoot_of(Nanos duration, std::int64_t turn) {
  const timespec time{0, static_cast<long>(duration.count())};
  const auto start = kernel_now();
  const int failed = turn % 2 == 0 ? nanosleep(&time, nullptr)
                                   : clock_nanosleep(CLOCK_MONOTONIC, 0, &time, nullptr);
  return failed == 0 ? std::optional(kernel_now() - start - duration) : std::nullopt;
}

std::vector<Nanos> overshoots_of(Nanos duration, std::int64_t sleeps, const Reporter& out) {
  std::vector<Nanos> overshoots;
  for (std::int64_t turn = 0; turn < sleeps && !out.out_of_patience(); ++turn) {
    if (const auto over = overshoot_of(duration, turn)) overshoots.push_back(*over);
  }
  if (overshoots.size() < 2) throw CannotMeasure{transient("too few sleeps completed")};
  return overshoots;
}

// Timer slack would hide a sleep that is a little short, so these run without it. So would a wait
// for a CPU afterwards, and such a sleep is repeated.
FactRecord early_wakeups(const std::vector<Nanos>& overshoots, const Reporter& out) {
  constexpr Nanos duration = 1ms;
  const int slack = prctl(PR_GET_TIMERSLACK, 0, 0, 0, 0);
  prctl(PR_SET_TIMERSLACK, 1, 0, 0, 0);
  auto early = std::ranges::count_if(overshoots, [](Nanos over) { return over < 0ns; });
  std::int64_t prompt = 0;
  while (early == 0 && prompt < out.effort(2) && !out.out_of_patience()) {
    const auto queued = time_spent_queued().value_or(0ns);
    const auto over = overshoot_of(duration, prompt);
    early += over && *over < 0ns ? 1 : 0;
    prompt += over && time_spent_queued().value_or(0ns) - queued < duration / 10 ? 1 : 0;
  }
  prctl(PR_SET_TIMERSLACK, slack, 0, 0, 0);
  if (early == 0 && prompt < out.effort(2))
    return unmeasured(transient("the sleeps ended in waits for a busy CPU"));
  return measured(early, {{"sleeps", std::ssize(overshoots) + prompt}});
}

void measure_timer_sleep(const Machine& /*machine*/, const Reporter& out) {
  const auto queued_before = time_spent_queued();
  const auto overshoots = overshoots_of(asked, out.effort(20), out);
  const auto queued =
      (time_spent_queued().value_or(0ns) - queued_before.value_or(0ns)) / std::ssize(overshoots);
  const Evidence evidence{{"sleeps", overshoots.size()}, {"asked_ns", asked}};
  out.report("timer.sleep_overshoot_median_ns", measured(median(overshoots), evidence));
  out.report("timer.sleep_overshoot_max_ns", measured(percentile(overshoots, 100), evidence));

  // The least overshoot is the timer's own, unless even that sleep then queued for a CPU.
  const auto least = percentile(overshoots, 0);
  const bool load_explains_it = least > 4 * asked && queued > least / 2;
  out.report("timer.sleep_overshoot_min_ns",
             load_explains_it
                 ? unmeasured(transient("every sleep ended in a wait for a busy CPU"), evidence)
                 : measured(least, evidence));
  out.report("timer.sleep_early_wakeups", early_wakeups(overshoots, out));
}

const CpuCheck timer_sleep_check("timer.sleep", measure_timer_sleep);

}  // namespace
}  // namespace hwquirk
