#include "probe/cpu/check.hpp"

namespace hwquirk {
namespace {

void measure_timer_offset(const Machine& /*machine*/, const Reporter& out) {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);  // A bad first read is another quirk.
  const auto before = kernel_now();
  if (clock_gettime(CLOCK_MONOTONIC, &now) != 0)
    throw CannotMeasure{lasting("the clock cannot be read")};
  const auto after = kernel_now();
  const auto seen = std::chrono::seconds(now.tv_sec) + Nanos(now.tv_nsec);
  out.report("timer.offset_from_kernel_ms",
             measured(std::max({before - seen, seen - after, 0ns}) / 1ms));
}

const CpuCheck timer_offset_check("timer.offset", measure_timer_offset);

}  // namespace
}  // namespace hwquirk
