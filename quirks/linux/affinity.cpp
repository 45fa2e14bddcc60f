#include "quirks/linux/affinity.hpp"

#include <unistd.h>

#include "quirks/files.hpp"
#include "quirks/text.hpp"

// Null unless the program that links this library uses OpenMP.
extern "C" {
[[gnu::weak]] int omp_get_num_places();
[[gnu::weak]] int omp_get_place_num_procs(int place);
[[gnu::weak]] void omp_get_place_proc_ids(int place, int* ids);
}

namespace hwquirk {
namespace {

// An OpenMP runtime that binds threads narrows the main thread's mask before main starts.
void add_openmp_places(CpuMask& mask) {
  const bool binds = !environment("OMP_PROC_BIND").empty() || !environment("OMP_PLACES").empty() ||
                     !environment("GOMP_CPU_AFFINITY").empty();
  if (!binds || omp_get_num_places == nullptr) return;
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> ids(static_cast<std::size_t>(omp_get_place_num_procs(place)));
    omp_get_place_proc_ids(place, ids.data());
    for (const int id : ids) mask.add(Cpu{id});
  }
}

}  // namespace

std::vector<Cpu> CpuMask::cpus() const {
  const auto count = static_cast<std::size_t>(CPU_COUNT_S(bytes, data()));
  std::vector<Cpu> found;
  for (std::size_t cpu = 0; found.size() < count; ++cpu) {
    if (CPU_ISSET_S(cpu, bytes, data())) found.push_back(static_cast<Cpu>(cpu));
  }
  return found;
}

std::vector<Cpu> allowed_cpus() {
  CpuMask mask;
  if (sched_getaffinity(getpid(), CpuMask::bytes, mask.data()) != 0) return {};
  add_openmp_places(mask);
  return mask.cpus();
}

std::vector<Cpu> parse_cpu_list(std::string_view list) {
  CpuMask mask;
  for (const auto range : split(list, ",")) {
    const auto dash = range.find('-');
    const auto first = parse_integer(range.substr(0, dash));
    const auto last =
        dash == std::string_view::npos ? first : parse_integer(range.substr(dash + 1));
    if (!first || !last) continue;
    for (auto cpu = *first; cpu <= *last && cpu < CpuMask::capacity; ++cpu) {
      mask.add(static_cast<Cpu>(cpu));
    }
  }
  return mask.cpus();
}

}  // namespace hwquirk
