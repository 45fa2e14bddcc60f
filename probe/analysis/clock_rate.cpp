#include "probe/analysis/clock_rate.hpp"

#include <algorithm>
#include <cmath>

namespace hwquirk {

std::optional<Rate> rate_between(const RateSample& start, const RateSample& end,
                                 double granularity) {
  const auto window = end.reference - start.reference;
  const auto slack = start.slack + end.slack;
  if (window <= slack) return std::nullopt;
  const auto advance = static_cast<double>(static_cast<std::int64_t>(
      static_cast<std::uint64_t>(end.value) - static_cast<std::uint64_t>(start.value)));
  const auto per = [](double units, std::chrono::nanoseconds time) {
    return units / static_cast<double>(time.count());
  };
  const auto [low, high] = std::minmax(
      {per(advance - granularity, window + slack), per(advance - granularity, window - slack),
       per(advance + granularity, window + slack), per(advance + granularity, window - slack)});
  return Rate{per(advance, window), low, high, window};
}

Agreement compare_rate(const Rate& rate, double expected) {
  const double slowest = expected * 0.99;
  const double fastest = expected * 1.01;
  if (rate.low >= slowest && rate.high <= fastest) return Agreement::within_tolerance;
  return rate.high < slowest || rate.low > fastest ? Agreement::beyond_tolerance
                                                   : Agreement::undecided;
}

FactRecord rate_error_fact(const Rate& rate, double expected) {
  const auto ppm = [&](double actual) {
    return std::llround(std::clamp((actual / expected - 1) * 1e6, -1e18, 1e18));
  };
  return measured(
      std::llabs(ppm(rate.best)),
      {{"low_ppm", ppm(rate.low)}, {"high_ppm", ppm(rate.high)}, {"window_ns", rate.window}});
}

}  // namespace hwquirk
