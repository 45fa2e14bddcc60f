// What successive readings say about a clock. All figures are in the clock's own units.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace hwquirk {

struct StepTally {
  std::int64_t reads = 0;
  std::int64_t repeats = 0;
  std::int64_t backward_steps = 0;
  std::int64_t largest_backward = 0;
  std::vector<std::int64_t> forward_steps;

  void add(std::span<const std::int64_t> readings);

  // The rest need at least one forward step.

  // A tick of 62.5 units shows as 62 or 63, so the two smallest neighbours are averaged.
  [[nodiscard]] double smallest_step() const;
  // Where reads never repeat, a step is only the cost of a read; then this is the largest unit
  // that divides every step.
  [[nodiscard]] double granularity() const;
};

}  // namespace hwquirk
