#include "probe/cpu/clocks.hpp"

#include <algorithm>

#include "probe/cpu/arch.hpp"
#include "probe/system/trap.hpp"
#include "quirks/text.hpp"

namespace hwquirk {

void Clock::report(const Reporter& out, std::string_view property, const FactRecord& record) const {
  out.report(fact(property), record);
  if (is_main()) out.report(fact_id("timer.{}", property), record);
}

std::optional<Unknown> Clock::obstacle(std::int64_t* reading) const {
  if (kind == ClockKind::counter && read_counter == nullptr) return lasting(arch::no_code_reason);
  std::int64_t value = 0;
  errno = 0;
  // With the counter forbidden, libc's own read of it faults too.
  if (const int signal = signal_raised_by([&] { value = read(); })) {
    return lasting("reading the clock raises " + signal_name(signal));
  }
  if (value == 0 && errno != 0) return lasting("clock_gettime fails: " + error_text(errno));
  if (reading != nullptr) *reading = value;
  return std::nullopt;
}

std::vector<Clock> all_clocks() {
  using enum ClockKind;
  return {{"monotonic", fine, CLOCK_MONOTONIC},
          {"monotonic_raw", fine, CLOCK_MONOTONIC_RAW},
          {"realtime", fine, CLOCK_REALTIME},
          {"boottime", fine, CLOCK_BOOTTIME},
          {"tai", fine, CLOCK_TAI},
          {"monotonic_coarse", tick, CLOCK_MONOTONIC_COARSE},
          {"realtime_coarse", tick, CLOCK_REALTIME_COARSE},
          {"process_cpu", cpu_time, CLOCK_PROCESS_CPUTIME_ID},
          {"thread_cpu", cpu_time, CLOCK_THREAD_CPUTIME_ID},
          {"counter", counter, 0, arch::cycle_counter().read}};
}

std::vector<Clock> readable_clocks(const Reporter& out, std::initializer_list<ClockKind> kinds,
                                   std::initializer_list<std::string_view> properties) {
  std::vector<Clock> readable;
  for (const auto& clock : all_clocks()) {
    if (std::ranges::find(kinds, clock.kind) == kinds.end()) continue;
    if (const auto why = clock.obstacle()) {
      for (const auto property : properties) clock.report(out, property, unmeasured(*why));
    } else {
      readable.push_back(clock);
    }
  }
  return readable;
}

}  // namespace hwquirk
