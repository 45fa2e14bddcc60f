// A clock's rate against a reference, with an error interval.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include "quirks/fact.hpp"

namespace hwquirk {

// The clock showed `value` within `slack` of the moment that the reference showed `reference`.
struct RateSample {
  std::int64_t value = 0;
  std::chrono::nanoseconds reference{};
  std::chrono::nanoseconds slack{};
};

// Units of the clock per reference nanosecond.
struct Rate {
  double best = 0;
  double low = 0;
  double high = 0;
  std::chrono::nanoseconds window{};
};

// `granularity` is in the clock's units. Empty if the window is no longer than the slack.
std::optional<Rate> rate_between(const RateSample& start, const RateSample& end,
                                 double granularity);

enum class Agreement { within_tolerance, beyond_tolerance, undecided };

// Decided only when the whole interval lies on one side of a 1% error.
Agreement compare_rate(const Rate& rate, double expected);

// The size of the error in ppm, with the signed interval as evidence.
FactRecord rate_error_fact(const Rate& rate, double expected);

}  // namespace hwquirk
