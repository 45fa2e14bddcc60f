#include "quirks/linux/cgroup.hpp"

#include <unistd.h>

#include <algorithm>
#include <vector>

#include "quirks/files.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

bool lists(std::string_view comma_separated, std::string_view name) {
  const auto names = split(comma_separated, ",");
  return std::ranges::find(names, name) != names.end();
}

// mountinfo writes blanks and backslashes in paths as \040 and the like.
std::string unescaped(std::string_view path) {
  std::string plain;
  while (!path.empty()) {
    const auto code =
        path.size() >= 4 && path[0] == '\\' ? parse_integer(path.substr(1, 3), 8) : std::nullopt;
    plain += code ? static_cast<char>(*code) : path[0];
    path.remove_prefix(code ? 4 : 1);
  }
  return plain;
}

struct Membership {
  std::string_view path;
  bool unified = false;
};

// A controller that is bound to a v1 hierarchy is not in the unified one.
std::optional<Membership> membership(std::string_view groups, std::string_view controller) {
  std::optional<Membership> unified;
  for (const auto line : split(groups, "\n")) {
    const auto first = line.find(':');
    const auto second = line.find(':', first + 1);
    if (second == std::string_view::npos) continue;
    const auto controllers = line.substr(first + 1, second - first - 1);
    if (lists(controllers, controller)) return Membership{line.substr(second + 1), false};
    if (controllers.empty()) unified = Membership{line.substr(second + 1), true};
  }
  return unified;
}

// The group's folder and its ancestors, in every mount that shows the group.
std::vector<std::string> folders_of(const Membership& group, std::string_view controller,
                                    std::string_view mounts, const std::string& root) {
  std::vector<std::string> folders;
  if (group.path.starts_with("/..")) return folders;  // Outside this cgroup namespace.
  for (const auto line : split(mounts, "\n")) {
    const auto separator = line.find(group.unified ? " - cgroup2 " : " - cgroup ");
    if (separator == std::string_view::npos) continue;
    const auto fields = split(line.substr(0, separator), " ");
    const auto options = line.substr(line.rfind(' ') + 1);
    if (fields.size() < 5 || (!group.unified && !lists(options, controller))) continue;
    const auto top = fields[3] == "/" ? "" : unescaped(fields[3]);
    if (!(std::string(group.path) + '/').starts_with(top + '/')) continue;
    folders.push_back(root + unescaped(fields[4]));
    for (const auto name : split(group.path.substr(top.size()), "/")) {
      folders.push_back(fmt::format("{}/{}", folders.back(), name));
    }
  }
  return folders;
}

void tighten(std::optional<std::int64_t>& limit, std::int64_t value) {
  limit = std::min(limit.value_or(value), value);
}

std::optional<std::int64_t> quota_in(const std::string& folder, bool unified) {
  std::optional<std::int64_t> quota;
  std::optional<std::int64_t> period;
  if (unified) {
    const auto line = read_system_file(folder + "/cpu.max");
    const auto fields = split(line, " ");
    if (fields.size() != 2) return std::nullopt;
    quota = parse_integer(fields[0]);
    period = parse_integer(fields[1]);
  } else {
    quota = read_system_integer(folder + "/cpu.cfs_quota_us");
    if (quota > 0) period = read_system_integer(folder + "/cpu.cfs_period_us");
  }
  constexpr std::int64_t most_us = std::int64_t{1} << 50;
  if (!(quota > 0 && period > 0 && quota < most_us && period < most_us)) return std::nullopt;
  return (*quota * 1000 + *period - 1) / *period;
}

}  // namespace

CgroupLimits read_cgroup_limits(const std::string& root) {
  const auto groups = read_system_file(root + "/proc/self/cgroup");
  const auto mounts = read_system_file(root + "/proc/self/mountinfo");
  CgroupLimits limits;
  limits.quota_readable = !mounts.empty();
  if (const auto group = membership(groups, "cpu")) {
    const auto folders = folders_of(*group, "cpu", mounts, root);
    limits.quota_readable = std::ranges::any_of(folders, [](const std::string& folder) {
      return access((folder + "/cgroup.procs").c_str(), F_OK) == 0;
    });
    for (const auto& folder : folders) {
      if (const auto quota = quota_in(folder, group->unified))
        tighten(limits.quota_millicpus, *quota);
    }
  }
  if (const auto group = membership(groups, "pids")) {
    for (const auto& folder : folders_of(*group, "pids", mounts, root)) {
      const auto most = read_system_integer(folder + "/pids.max");
      if (!(most >= 0)) continue;
      const auto used = read_system_integer(folder + "/pids.current").value_or(0);
      tighten(limits.max_tasks, *most);
      tighten(limits.free_tasks, *most - std::clamp<std::int64_t>(used, 0, *most));
    }
  }
  return limits;
}

}  // namespace hwquirk
