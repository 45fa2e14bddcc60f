#include "probe/system/task_room.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "quirks/files.hpp"
#include "quirks/linux/cgroup.hpp"
#include "quirks/linux/stamps.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

// From "0.10 0.20 0.30 1/234 5678".
std::optional<std::int64_t> tasks_on_machine() {
  const auto line = read_system_file("/proc/loadavg");
  const auto fields = split(line, " /");
  return fields.size() > 4 ? parse_integer(fields[4]) : std::nullopt;
}

std::int64_t tasks_of_user() {
  const auto user = fmt::format("{}\t", getuid());
  std::int64_t tasks = 0;
  for (const auto& entry : files_in("/proc", "")) {
    if (!parse_integer(split(entry, "/").back())) continue;
    const auto status = read_system_file(entry + "/status");
    if (field_of(status, "Uid").starts_with(user)) {
      tasks += parse_integer(field_of(status, "Threads")).value_or(1);
    }
  }
  return tasks;
}

// RLIMIT_NPROC spares the machine's root, but not the root of a user namespace.
bool is_real_root() {
  if (getuid() != 0) return false;
  const auto map = read_system_file("/proc/self/uid_map");
  const auto fields = split(map, " \n");
  return fields.size() < 2 || (fields[0] == "0" && fields[1] == "0");
}

}  // namespace

std::int64_t TaskRoom::usable() const {
  constexpr std::int64_t least_reserve = 2;
  return std::max<std::int64_t>(0, free - std::max(least_reserve, free / 8));
}

bool TaskRoom::never_fits(std::int64_t threads) const {
  constexpr std::int64_t probe_processes = 2;
  return TaskRoom{limit - probe_processes, limit, {}}.usable() < threads;
}

TaskRoom task_room(std::int64_t wanted) {
  TaskRoom room;
  const auto consider = [&](std::int64_t limit, std::int64_t free, const char* name) {
    if (free < room.free) room = {free, limit, name};
  };
  const auto cgroup = read_cgroup_limits();
  if (cgroup.max_tasks && cgroup.free_tasks) {
    consider(*cgroup.max_tasks, *cgroup.free_tasks, "the cgroup's pids.max");
  }
  const auto running = tasks_on_machine().value_or(0);
  for (const char* name : {"threads-max", "pid_max"}) {
    if (const auto limit = read_system_integer(fmt::format("/proc/sys/kernel/{}", name))) {
      consider(*limit, *limit - running, name);
    }
  }
  rlimit user{};
  if (getrlimit(RLIMIT_NPROC, &user) == 0 && user.rlim_cur < TaskRoom::unlimited &&
      !is_real_root()) {
    const auto limit = static_cast<std::int64_t>(user.rlim_cur);
    const bool far = TaskRoom{limit - running, limit, {}}.usable() >= wanted;
    consider(limit, limit - (far ? running : tasks_of_user()), "RLIMIT_NPROC (ulimit -u)");
  }
  return room;
}

}  // namespace hwquirk
