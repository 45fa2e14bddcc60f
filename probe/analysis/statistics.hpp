#pragma once

#include <algorithm>
#include <vector>

namespace hwquirk {

// The sample at or just above this percentile. There must be at least one sample.
template <class T>
T percentile(std::vector<T> samples, std::size_t percent) {
  const auto rank = std::min(samples.size() * percent / 100, samples.size() - 1);
  const auto at = samples.begin() + static_cast<std::ptrdiff_t>(rank);
  std::nth_element(samples.begin(), at, samples.end());
  return *at;
}

template <class T>
T median(std::vector<T> samples) {
  return percentile(std::move(samples), 50);
}

}  // namespace hwquirk
