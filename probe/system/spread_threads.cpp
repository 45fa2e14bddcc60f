#include "probe/system/spread_threads.hpp"

#include <unistd.h>

#include <set>

#include "quirks/linux/stamps.hpp"
#include "quirks/text.hpp"

namespace hwquirk {

SpreadThreads::SpreadThreads() {
  std::set<pid_t> threads;
  for (const auto& task : files_in("/proc/self/task", "")) {
    threads.insert(static_cast<pid_t>(parse_integer(split(task, "/").back()).value_or(0)));
  }
  threads.erase(gettid());
  const auto cpus = allowed_cpus();
  for (const pid_t thread : threads) {
    CpuMask former;
    if (cpus.empty() || sched_getaffinity(thread, CpuMask::bytes, former.data()) != 0) continue;
    sched_setaffinity(thread, CpuMask::bytes, CpuMask(cpus[former_.size() % cpus.size()]).data());
    former_.emplace_back(thread, former);
  }
}

SpreadThreads::~SpreadThreads() {
  for (const auto& [thread, mask] : former_) sched_setaffinity(thread, CpuMask::bytes, mask.data());
}

}  // namespace hwquirk
