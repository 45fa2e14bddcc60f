// How many threads the probe may start without taking the job's last process ids.
#pragma once

#include <cstdint>
#include <limits>
#include <string>

namespace hwquirk {

struct TaskRoom {
  static constexpr std::int64_t unlimited = std::numeric_limits<std::int32_t>::max();

  std::int64_t free = unlimited;   // Under the tightest limit, now.
  std::int64_t limit = unlimited;  // That limit itself.
  std::string limit_name;

  // What is left after a reserve for the job's other processes.
  [[nodiscard]] std::int64_t usable() const;
  // Whether the limit would stop this many threads even if the job ran nothing else.
  [[nodiscard]] bool never_fits(std::int64_t threads) const;
};

// `wanted` only saves work: a limit that is far above it is not counted exactly.
TaskRoom task_room(std::int64_t wanted);

}  // namespace hwquirk
