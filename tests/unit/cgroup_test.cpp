#include "quirks/linux/cgroup.hpp"

#include "probe/system/task_room.hpp"
#include "tests/unit/file_tree.hpp"
#include "tests/unit/support.hpp"

namespace hwquirk {
namespace {

CgroupLimits limits_in(const std::map<std::string, std::string>& files) {
  return read_cgroup_limits(FileTree(files).root());
}

const char* const unified_mount =
    "30 23 0:26 / /cg rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate";

TEST_CASE("cgroup v2: the tightest ancestor counts") {
  const auto limits = limits_in({{"proc/self/cgroup", "0::/pod/job"},
                                 {"proc/self/mountinfo", unified_mount},
                                 {"cg/cgroup.procs", ""},
                                 {"cg/pod/cpu.max", "150000 100000"},
                                 {"cg/pod/job/cpu.max", "max 100000"},
                                 {"cg/pod/pids.max", "1000"},
                                 {"cg/pod/pids.current", "990"},
                                 {"cg/pod/job/pids.max", "100"},
                                 {"cg/pod/job/pids.current", "5"}});
  CHECK(limits.quota_millicpus == 1500);
  CHECK(limits.max_tasks == 100);
  CHECK(limits.free_tasks == 10);
  CHECK(limits.quota_readable);
}

TEST_CASE("cgroup v2: no limits") {
  const auto limits = limits_in({{"proc/self/cgroup", "0::/"},
                                 {"proc/self/mountinfo", unified_mount},
                                 {"cg/cgroup.procs", ""},
                                 {"cg/cpu.max", "max 100000"},
                                 {"cg/pids.max", "max"}});
  CHECK_FALSE(limits.quota_millicpus.has_value());
  CHECK_FALSE(limits.max_tasks.has_value());
  CHECK(limits.quota_readable);
}

TEST_CASE("cgroup v1 in a container that sees only its own subtree, beside an empty v2") {
  const auto limits = limits_in(
      {{"proc/self/cgroup", "5:cpuset:/x\n4:cpu,cpuacct:/docker/abc/inner\n0::/docker/abc"},
       {"proc/self/mountinfo",
        std::string(unified_mount) +
            "\n31 23 0:27 / /cpuset rw - cgroup cgroup rw,cpuset"
            "\n32 23 0:28 /docker/ab /other rw - cgroup cgroup rw,cpu,cpuacct"
            "\n33 23 0:28 /docker/abc /my\\040cpu rw - cgroup cgroup rw,cpu,cpuacct"},
       {"other/cpu.cfs_quota_us", "1000"},
       {"other/cpu.cfs_period_us", "100000"},
       {"my cpu/cgroup.procs", ""},
       {"my cpu/cpu.cfs_quota_us", "25000"},
       {"my cpu/cpu.cfs_period_us", "50000"},
       {"my cpu/inner/cpu.cfs_quota_us", "-1"}});
  CHECK(limits.quota_millicpus == 500);
  CHECK(limits.quota_readable);
}

TEST_CASE("a hidden hierarchy is not taken for no limit") {
  CHECK_FALSE(limits_in({{"proc/self/cgroup", "0::/job"},
                         {"proc/self/mountinfo", "1 1 0:1 / / rw - ext4 d rw"}})
                  .quota_readable);
  CHECK_FALSE(limits_in({{"proc/self/cgroup", "0::/job"}, {"proc/self/mountinfo", unified_mount}})
                  .quota_readable);
  CHECK_FALSE(limits_in({{"nothing", ""}}).quota_readable);
}

TEST_CASE("property: the probe always leaves the job some process ids") {
  for (std::int64_t free = 0; free < 600; ++free) {
    CHECK(free - TaskRoom{free, free, {}}.usable() >= std::min<std::int64_t>(free, 2));
  }
}

}  // namespace
}  // namespace hwquirk
