#include "probe/cpu/machine.hpp"

#include <hwloc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <set>

namespace hwquirk {
namespace {

using HwlocTopology = std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)>;

HwlocTopology load_topology(const char* synthetic) {
  // hwloc's plugins load GPU drivers, which the parent process must never do.
  setenv("HWLOC_PLUGINS_PATH", "/dev/null", 1);
  setenv("HWLOC_HIDE_ERRORS", "2", 0);
  hwloc_topology_t raw = nullptr;
  if (hwloc_topology_init(&raw) != 0) return {nullptr, hwloc_topology_destroy};
  HwlocTopology topology(raw, hwloc_topology_destroy);
  hwloc_topology_set_flags(raw, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
  // That component visits every CPU, which is slow on a busy machine and adds nothing to sysfs.
  hwloc_topology_set_components(raw, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
  if (synthetic != nullptr) hwloc_topology_set_synthetic(raw, synthetic);
  if (hwloc_topology_load(raw) != 0) topology.reset();
  return topology;
}

Topology summarise(hwloc_topology_t topology) {
  const auto count = [&](hwloc_obj_type_t type) {
    return std::max(0, hwloc_get_nbobjs_by_type(topology, type));
  };
  Topology summary{count(HWLOC_OBJ_PU), count(HWLOC_OBJ_CORE)};
  if (summary.cores == 0) return summary;  // Without sysfs, hwloc invents one flat node.
  summary.packages = count(HWLOC_OBJ_PACKAGE);
  summary.numa_nodes = count(HWLOC_OBJ_NUMANODE);
  summary.core_kinds = std::max(1, hwloc_cpukinds_get_nr(topology, 0));
  for (hwloc_obj_t core = nullptr;
       (core = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_CORE, core)) != nullptr;) {
    summary.threads_per_core =
        std::max(summary.threads_per_core, hwloc_bitmap_weight(core->cpuset));
  }
  if (const auto* cache = hwloc_get_obj_by_type(topology, HWLOC_OBJ_L1CACHE, 0)) {
    summary.cache_line_bytes = static_cast<int>(cache->attr->cache.linesize);
  }
  return summary;
}

std::map<Cpu, LogicalCpu> places_in(hwloc_topology_t topology) {
  std::map<Cpu, LogicalCpu> places;
  for (hwloc_obj_t unit = nullptr;
       (unit = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PU, unit)) != nullptr;) {
    const auto index_of = [&](hwloc_obj_type_t type, unsigned otherwise) {
      const auto* above = hwloc_get_ancestor_obj_by_type(topology, type, unit);
      return static_cast<int>(above != nullptr ? above->logical_index : otherwise);
    };
    const auto id = static_cast<Cpu>(unit->os_index);
    places[id] = {id, index_of(HWLOC_OBJ_CORE, unit->os_index), index_of(HWLOC_OBJ_PACKAGE, 0),
                  std::max(0, hwloc_cpukinds_get_by_cpuset(topology, unit->cpuset, 0))};
  }
  return places;
}

}  // namespace

Machine Machine::with_topology(const std::vector<Cpu>& allowed, const char* synthetic) {
  Machine machine;
  std::map<Cpu, LogicalCpu> places;
  if (const auto topology = load_topology(synthetic)) {
    machine.topology = summarise(topology.get());
    places = places_in(topology.get());
  }
  for (const Cpu cpu : allowed) {
    machine.allowed.push_back(
        places.try_emplace(cpu, LogicalCpu{cpu, -1 - number_of(cpu)}).first->second);
  }
  return machine;
}

Machine Machine::discover() {
  const auto allowed = allowed_cpus();
  auto machine = with_topology(allowed, nullptr);
  machine.identity = read_cpu_identity(allowed);
  return machine;
}

std::vector<CpuPair> Machine::contending_pairs() const {
  std::vector<CpuPair> pairs;
  if (allowed.size() < 2) return pairs;
  // Start from where the scheduler put this process, so that probes side by side spread out.
  auto cpus = allowed;
  std::rotate(cpus.begin(), std::ranges::find(cpus, current_cpu(), &LogicalCpu::id), cpus.end());
  std::set<int> kinds_done;
  for (const auto& first : cpus) {
    if (!kinds_done.insert(first.kind).second) continue;
    const auto drawbacks = [&](const LogicalCpu& other) {
      return std::tuple(other.id == first.id, other.core == first.core, other.kind != first.kind,
                        other.package != first.package);
    };
    pairs.push_back({first.id, std::ranges::min(cpus, {}, drawbacks).id});
  }
  return pairs;
}

std::vector<CpuPair> Machine::star_of_pairs() const {
  std::vector<CpuPair> pairs;
  if (allowed.size() < 2) return pairs;
  const Cpu hub = contending_pairs().front().first;
  for (const auto& other : allowed) {
    if (other.id != hub) pairs.push_back({hub, other.id});
  }
  return pairs;
}

Pinned::Pinned(Cpu cpu)
    : succeeded_(sched_getaffinity(0, CpuMask::bytes, before_.data()) == 0 &&
                 sched_setaffinity(0, CpuMask::bytes, CpuMask(cpu).data()) == 0) {}

Pinned::~Pinned() {
  if (succeeded_) sched_setaffinity(0, CpuMask::bytes, before_.data());
}

Cpu current_cpu() { return Cpu{sched_getcpu()}; }

}  // namespace hwquirk
