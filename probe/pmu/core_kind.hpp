// Each kind of core has a PMU of its own, with its own codes and its own faults.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "probe/cpu/machine.hpp"
#include "probe/pmu/event_table.hpp"
#include "probe/runner/reporter.hpp"

namespace hwquirk {

inline constexpr std::size_t most_core_kinds = 4;

struct CoreKind {
  std::size_t index = 0;
  std::string name;
  std::vector<Cpu> cpus;
  bool one_of_several = false;  // On the machine, whatever this job is allowed.
  std::uint32_t raw_type = PERF_TYPE_RAW;
  std::string sysfs_folder;
  ProcessorNames processor;
  std::int64_t family = 0;
  const TableEntry* table = nullptr;

  [[nodiscard]] Cpu nearest_cpu() const;
  [[nodiscard]] FactId fact(std::string_view property) const {
    return fact_id("pmu.kind{}_{}", index, property);
  }
};

std::vector<CoreKind> core_kinds(const Machine& machine,
                                 const std::string& pmu_root = "/sys/bus/event_source/devices");

// The worst case of each fact by its merge rule, with each kind's own value as evidence.
Facts worst_of_kinds(const std::vector<std::pair<std::string, Facts>>& by_kind);

// What a replay tool would count: its architecture's branches, else instructions. Empty where the
// probe has no code for those branches, since the tool may.
std::optional<Event> replay_event(const CoreKind& kind,
                                  const std::map<Event, perf_event_attr>& usable);

// One kind's working events, as the check pmu.state found them.
struct Core {
  const CoreKind& kind;
  std::map<Event, perf_event_attr> usable;

  [[nodiscard]] std::optional<Event> replay() const { return replay_event(kind, usable); }
};

// Runs the experiment pinned to each kind of core, and reports the worst case of what it returns.
// The check's other facts become unknown, for the reason that their events do not work.
void measure_each_kind(const Machine& machine, const Reporter& out, const CheckId& check,
                       const std::function<Facts(const Core&)>& experiment);

// How pmu.state hands a kind's working events to the later checks: "cycles=4:0x3c ...".
std::string describe_usable(const std::map<Event, perf_event_attr>& usable);

}  // namespace hwquirk
