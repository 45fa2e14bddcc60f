#include <unistd.h>

#include <thread>

#include "probe/cpu/check.hpp"
#include "quirks/linux/cgroup.hpp"

namespace hwquirk {
namespace {

FactRecord count_fact(std::int64_t count) {
  return count > 0 ? measured(count) : unmeasured(lasting("the kernel does not show it"));
}

void report_topology(const Machine& machine, const Reporter& out) {
  const auto& topology = machine.topology;
  out.report("team.online_cpus", count_fact(topology.online_cpus));
  out.report("team.cores", count_fact(topology.cores));
  out.report("team.threads_per_core", count_fact(topology.threads_per_core));
  out.report("team.packages", count_fact(topology.packages));
  out.report("team.numa_nodes", count_fact(topology.numa_nodes));
  out.report("team.core_kinds", count_fact(topology.core_kinds));
  // Many Arm kernels list no caches; libc then reads the CPU's own register.
  out.report("team.cache_line_bytes",
             count_fact(topology.cache_line_bytes > 0 ? topology.cache_line_bytes
                                                      : sysconf(_SC_LEVEL1_DCACHE_LINESIZE)));
}

void measure_team_cpus(const Machine& machine, const Reporter& out) {
  report_topology(machine, out);
  const std::int64_t reported = std::thread::hardware_concurrency();
  const std::int64_t allowed = std::ssize(machine.allowed);
  out.report("team.hardware_concurrency", measured(reported));
  if (allowed == 0) throw CannotMeasure{lasting("sched_getaffinity fails")};
  out.report("team.allowed_cpus", measured(allowed));

  const auto cgroup = read_cgroup_limits();
  const auto millicpus = std::min(allowed * 1000, cgroup.quota_millicpus.value_or(INT64_MAX));
  const auto usable = (millicpus + 999) / 1000;
  const auto hidden =
      unmeasured(lasting("the cgroup file system is hidden, so a CPU quota cannot be ruled out"));
  const bool certain = cgroup.quota_readable || usable == 1;
  out.report("team.quota_millicpus",
             cgroup.quota_readable
                 ? measured(millicpus, {{"limited", cgroup.quota_millicpus.has_value()}})
                 : hidden);
  out.report("team.usable_cpus", certain ? measured(usable) : hidden);
  auto surplus = measured(std::max<std::int64_t>(0, reported - usable),
                          {{"hardware_concurrency", reported}, {"usable_cpus", usable}});
  surplus.at_least = !certain;
  out.report("team.overreported_cpus", certain || reported > usable ? surplus : hidden);
}

const CpuCheck team_cpus_check("team.cpus", measure_team_cpus);

}  // namespace
}  // namespace hwquirk
