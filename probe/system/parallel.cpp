#include "probe/system/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <system_error>
#include <thread>
#include <vector>

#include "quirks/linux/affinity.hpp"

namespace hwquirk {

void in_parallel(std::size_t count, const std::function<void(std::size_t)>& work) {
  constexpr std::size_t most_threads = 8;
  std::atomic<std::size_t> next = 0;
  const auto take_work = [&] {
    for (auto index = next++; index < count; index = next++) work(index);
  };
  std::vector<std::jthread> helpers;
  try {
    while (helpers.size() + 1 < std::min({most_threads, allowed_cpus().size(), count}))
      helpers.emplace_back(take_work);
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads do it too.
  }
  take_work();
}

}  // namespace hwquirk
