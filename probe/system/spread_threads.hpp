#pragma once

#include <sys/types.h>

#include <utility>
#include <vector>

#include "quirks/linux/affinity.hpp"

namespace hwquirk {

// While it lives, this process's other threads are bound to the allowed CPUs in turn. Left alone,
// a scheduler runs the short bursts of a thread pool one after another on one CPU.
class SpreadThreads {
 public:
  SpreadThreads();
  SpreadThreads(const SpreadThreads&) = delete;
  SpreadThreads& operator=(const SpreadThreads&) = delete;
  ~SpreadThreads();

 private:
  std::vector<std::pair<pid_t, CpuMask>> former_;
};

}  // namespace hwquirk
