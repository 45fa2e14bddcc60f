#include "probe/analysis/clock_steps.hpp"

#include <algorithm>
#include <numeric>

namespace hwquirk {

void StepTally::add(std::span<const std::int64_t> readings) {
  reads += std::ssize(readings);
  for (std::size_t i = 1; i < readings.size(); ++i) {
    // Unsigned, so that a counter which wraps still steps forward.
    const auto step = static_cast<std::int64_t>(static_cast<std::uint64_t>(readings[i]) -
                                                static_cast<std::uint64_t>(readings[i - 1]));
    if (step > 0) {
      forward_steps.push_back(step);
    } else if (step == 0) {
      ++repeats;
    } else {
      ++backward_steps;
      largest_backward = std::max(largest_backward, -std::max(step, -INT64_MAX));
    }
  }
}

double StepTally::smallest_step() const {
  const auto least = std::ranges::min(forward_steps);
  constexpr std::int64_t rounding_matters_above = 8;  // Below it, 1 and 2 are different steps.
  if (least <= rounding_matters_above) return static_cast<double>(least);
  const auto low = std::ranges::count(forward_steps, least);
  const auto high =
      std::ranges::count_if(forward_steps, [&](auto step) { return step - least == 1; });
  return static_cast<double>(least) + static_cast<double>(high) / static_cast<double>(low + high);
}

double StepTally::granularity() const {
  if (repeats > 0) return smallest_step();
  std::int64_t unit = 0;
  for (const auto step : forward_steps) {
    unit = std::gcd(unit, step);
    if (unit == 1) break;
  }
  return static_cast<double>(unit);
}

}  // namespace hwquirk
