// data/pmu_events.toml.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "probe/cpu/processors.hpp"
#include "probe/pmu/event.hpp"

namespace hwquirk {

// Empty conditions match everything.
struct TableEntry {
  std::string vendor;
  std::int64_t from_family = 0;
  std::vector<std::string> kinds;
  std::vector<std::string> microarchitectures;

  std::map<Event, std::uint64_t> codes;
  std::int64_t assumed_skid = 0;
  std::vector<std::string> libpfm4_pmus;
};

struct EventTable {
  std::map<Event, std::vector<std::string>> libpfm4_names;
  std::vector<TableEntry> entries;

  // Null if there is none.
  [[nodiscard]] const TableEntry* entry_for(const ProcessorNames& names, std::int64_t family,
                                            std::string_view kind) const;
};

const EventTable& event_table();

}  // namespace hwquirk
