// Limits that control groups, v1 or v2, put on this process.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace hwquirk {

// Each is the tightest over the process's group and its visible ancestors; empty means no limit.
struct CgroupLimits {
  std::optional<std::int64_t> quota_millicpus;
  std::optional<std::int64_t> max_tasks;
  std::optional<std::int64_t> free_tasks;
  // False if the process is in a group whose CPU controller cannot be seen from here.
  bool quota_readable = true;
};

// `root` prefixes every path, so that a recorded tree replays through the same code.
CgroupLimits read_cgroup_limits(const std::string& root = "");

}  // namespace hwquirk
