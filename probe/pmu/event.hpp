// The events that are measured, each with a loop whose count it should give.
#pragma once

#include <linux/perf_event.h>

#include <array>
#include <cstdint>

#include "quirks/fact.hpp"

namespace hwquirk {

enum class Event { instructions, cycles, branches, conditional_branches, breakpoint, task_clock };
constexpr auto names_of(Event /*tag*/) {
  return words("instructions", "cycles", "branches", "conditional_branches", "breakpoint",
               "task_clock");
}

inline constexpr std::array hardware_events{Event::instructions, Event::cycles, Event::branches,
                                            Event::conditional_branches};
inline constexpr std::array software_events{Event::breakpoint, Event::task_clock};

inline FactId event_fact(Event event, std::string_view property) {
  return fact_id("pmu.{}_{}", name_of(event), property);
}

struct Workload {
  void (*run)(std::uint64_t turns);
  std::int64_t per_turn;  // 0 where the count is a time, or the loop is not in assembly.
  std::int64_t per_system_call_turn;  // In arch::CountedLoops::system_call.
  std::array<std::int64_t, 4> sizes;  // In turns, rising.
  std::int64_t period;                // Events between overflows.
  std::int64_t turns_between_looks;   // At whether an overflow has come.
};

Workload workload_of(Event event);

perf_event_attr software_attributes(Event event);

}  // namespace hwquirk
