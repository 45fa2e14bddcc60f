// libc's sleeps, timed by the kernel's clock.
#include <sys/prctl.h>

#include "probe/analysis/statistics.hpp"
#include "probe/cpu/check.hpp"
#include "probe/system/scheduling.hpp"

namespace hwquirk {
namespace {

constexpr Nanos asked = 100us;

// Takes turns between libc's two calls. A sleep that says it was interrupted is left out.
std::vector<Nanos> overshoots_of(Nanos duration, std::int64_t sleeps, const Reporter& out) {
  const timespec time{0, static_cast<long>(duration.count())};
  std::vector<Nanos> overshoots;
  for (std::int64_t turn = 0; turn < sleeps && !out.out_of_patience(); ++turn) {
    const auto start = kernel_now();
    const int failed = turn % 2 == 0 ? nanosleep(&time, nullptr)
                                     : clock_nanosleep(CLOCK_MONOTONIC, 0, &time, nullptr);
    if (failed == 0) overshoots.push_back(kernel_now() - start - duration);
  }
  if (overshoots.size() < 2) throw CannotMeasure{transient("too few sleeps completed")};
  return overshoots;
}

// Timer slack would hide a sleep that is a little short, so these run without it.
FactRecord early_wakeups(std::vector<Nanos> overshoots, const Reporter& out) {
  const int slack = prctl(PR_GET_TIMERSLACK, 0, 0, 0, 0);
  prctl(PR_SET_TIMERSLACK, 1, 0, 0, 0);
  std::ranges::copy(overshoots_of(1ms, out.effort(2), out), std::back_inserter(overshoots));
  prctl(PR_SET_TIMERSLACK, slack, 0, 0, 0);
  return measured(std::ranges::count_if(overshoots, [](Nanos over) { return over < 0ns; }),
                  {{"sleeps", overshoots.size()}});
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
