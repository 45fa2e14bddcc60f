// The CPUs that this job may use, and how they relate.
#pragma once

#include <optional>
#include <vector>

#include "quirks/linux/cpu_identity.hpp"

namespace hwquirk {

struct LogicalCpu {
  Cpu id{};
  int core = 0;
  int package = 0;
  int kind = 0;  // Ranked by hwloc, the most frugal first.
};

struct CpuPair {
  Cpu first;
  Cpu second;
};

// Of the whole machine, allowed or not. Zero means that the platform does not say.
struct Topology {
  int online_cpus = 0;
  int cores = 0;
  int threads_per_core = 0;
  int packages = 0;
  int numa_nodes = 0;
  int cache_line_bytes = 0;
  int core_kinds = 0;
};

struct Machine {
  CpuIdentity identity;
  Topology topology;
  std::vector<LogicalCpu> allowed;

  static Machine discover();
  // `synthetic` is an hwloc description such as "pack:2 core:4 pu:2"; null means this machine.
  static Machine with_topology(const std::vector<Cpu>& allowed, const char* synthetic);

  // One pair for each kind of core, on separate cores where there are any, since SMT siblings
  // share a cache. Empty on one CPU.
  [[nodiscard]] std::vector<CpuPair> contending_pairs() const;
  // One CPU with each of the others, which is linear in their number. Empty on one CPU.
  [[nodiscard]] std::vector<CpuPair> star_of_pairs() const;
};

// Keeps the calling thread on one CPU while it lives.
class Pinned {
 public:
  explicit Pinned(Cpu cpu);
  Pinned(const Pinned&) = delete;
  Pinned& operator=(const Pinned&) = delete;
  ~Pinned();

  [[nodiscard]] bool succeeded() const { return succeeded_; }

 private:
  CpuMask before_;
  bool succeeded_;
};

Cpu current_cpu();

}  // namespace hwquirk
