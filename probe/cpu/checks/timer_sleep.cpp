// libc's sleeps, timed by the kernel's clock.
#include "probe/analysis/statistics.hpp"
#include "probe/cpu/check.hpp"
#include "probe/system/scheduling.hpp"

namespace hwquirk {
namespace {

constexpr Nanos asked = 100us;

int sleep_through_libc(std::int64_t turn) {
  const timespec time{0, static_cast<long>(asked.count())};
  return turn % 2 == 0 ? nanosleep(&time, nullptr)
                       : clock_nanosleep(CLOCK_MONOTONIC, 0, &time, nullptr);
}

void measure(const Machine& /*machine*/, const Reporter& out) {
  std::vector<Nanos> overshoots;
  std::int64_t early = 0;
  const auto queued_before = time_spent_queued();
  for (std::int64_t turn = 0; turn < out.effort(24) && !out.out_of_patience(); ++turn) {
    const auto start = kernel_now();
    if (sleep_through_libc(turn) != 0) continue;  // Interrupted, and it said so.
    overshoots.push_back(kernel_now() - start - asked);
    early += overshoots.back() < 0ns ? 1 : 0;
  }
  if (overshoots.size() < 4) throw CannotMeasure{transient("too few sleeps completed")};
  const auto queued =
      (time_spent_queued().value_or(0ns) - queued_before.value_or(0ns)) / std::ssize(overshoots);
  const Evidence evidence{{"sleeps", overshoots.size()}, {"asked_ns", asked}};
  out.report("timer.sleep_early_wakeups", measured(early, evidence));
  out.report("timer.sleep_overshoot_median_ns", measured(median(overshoots), evidence));
  out.report("timer.sleep_overshoot_max_ns", measured(percentile(overshoots, 100), evidence));

  // The least overshoot is the timer's own, unless even that sleep then queued for a CPU.
  const auto least = percentile(overshoots, 0);
  const bool load_explains_it = least > 4 * asked && queued > least / 2;
  out.report("timer.sleep_overshoot_min_ns",
             load_explains_it
                 ? unmeasured(transient("every sleep ended in a wait for a busy CPU"), evidence)
                 : measured(least, evidence));
}

const CpuCheck check("timer.sleep", measure);

}  // namespace
}  // namespace hwquirk
