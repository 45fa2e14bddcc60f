// What the scheduler says of a task, to tell a busy machine from a faulty one.
#pragma once

#include <sys/types.h>

#include <optional>

#include "probe/system/kernel_clock.hpp"
#include "quirks/linux/affinity.hpp"

namespace hwquirk {

// How long the calling thread has been runnable but not running; empty if the kernel does not say.
std::optional<Nanos> time_spent_queued();

struct ProcessUsage {
  Nanos on_cpu{};
  Nanos queued{};
  bool wants_cpu = false;  // Some thread is runnable or stopped.
};

ProcessUsage usage_of(pid_t process);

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
