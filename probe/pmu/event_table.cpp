#include "probe/pmu/event_table.hpp"

#include "quirks/embedded.hpp"
#include "quirks/toml_table.hpp"

namespace hwquirk {
namespace {

TableEntry read_entry(const TomlTable& core) {
  core.allow_only({"vendor", "from_family", "kinds", "microarchitectures", "branches",
                   "conditional_branches", "assumed_skid", "libpfm4"});
  const auto list = [&](std::string_view key) {
    return core.has(key) ? core.texts(key) : std::vector<std::string>{};
  };
  TableEntry entry{core.has("vendor") ? core.text("vendor") : "",
                   core.has("from_family") ? core.integer("from_family") : 0,
                   list("kinds"),
                   list("microarchitectures"),
                   {},
                   core.integer("assumed_skid"),
                   list("libpfm4")};
  for (const auto event : hardware_events) {
    if (core.has(name_of(event)))
      entry.codes[event] = static_cast<std::uint64_t>(core.integer(name_of(event)));
  }
  return entry;
}

EventTable read_table() {
  const auto& file = embedded::pmu_events().front();
  const auto root = TomlTable::parse(file.content, file.name);
  EventTable table;
  for (const auto event : hardware_events)
    table.libpfm4_names[event] = root.table("libpfm4_names").texts(name_of(event));
  std::ranges::transform(root.tables("core"), std::back_inserter(table.entries), read_entry);
  return table;
}

}  // namespace

const TableEntry* EventTable::entry_for(const ProcessorNames& names, std::int64_t family,
                                        std::string_view kind) const {
  const auto allows = [](const std::vector<std::string>& list, std::string_view name) {
    return list.empty() || std::ranges::find(list, name) != list.end();
  };
  const auto found = std::ranges::find_if(entries, [&](const TableEntry& entry) {
    return (entry.vendor.empty() || entry.vendor == names.vendor) && family >= entry.from_family &&
           allows(entry.kinds, kind) && allows(entry.microarchitectures, names.microarchitecture);
  });
  return found != entries.end() ? &*found : nullptr;
}

const EventTable& event_table() {
  static const auto table = read_table();
  return table;
}

}  // namespace hwquirk
