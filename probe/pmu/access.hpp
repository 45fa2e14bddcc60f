// Whether perf_event_open works at all here, and if not, what stops it.
#pragma once

#include <optional>
#include <string>

#include "probe/analysis/pmu.hpp"

namespace hwquirk {

struct PerfObstacle {
  CounterState state;
  std::string cause;
  std::string remedy;
};

// Safe under a seccomp filter that kills the caller.
std::optional<PerfObstacle> find_perf_obstacle();

// For when the call works but no hardware event does.
PerfObstacle explain_hardware_state(CounterState state, bool virtual_machine);

}  // namespace hwquirk
