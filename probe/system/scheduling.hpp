// What the scheduler says of a task, to tell a busy machine from a faulty one.
#pragma once

#include <sys/types.h>

#include <optional>

#include "probe/system/kernel_clock.hpp"

namespace hwquirk {

// How long the calling thread has been runnable but not running; empty if the kernel does not say.
std::optional<Nanos> time_spent_queued();

struct ProcessUsage {
  Nanos on_cpu{};
  Nanos queued{};
  bool wants_cpu = false;  // Some thread is runnable or stopped.
};

ProcessUsage usage_of(pid_t process);

}  // namespace hwquirk
