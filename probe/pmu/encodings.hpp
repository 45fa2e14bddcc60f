// The ways to turn an event into a type and a code.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "probe/pmu/core_kind.hpp"

namespace hwquirk {

struct Encoding {
  std::string_view source;
  std::uint32_t type = 0;
  std::uint64_t code = 0;
};

// Best first: libpfm4, the table, sysfs, and the kernel's generic event.
std::vector<Encoding> encodings_of(Event event, const CoreKind& kind);

// By the PMU that libpfm4 calls `pmu`; if that is empty, by any that it finds on this machine.
std::vector<Encoding> libpfm4_encodings(Event event, std::string_view pmu = {});

// Packs "event=0xc4,umask=0x01" by the fields in <folder>/format.
std::optional<std::uint64_t> sysfs_code(const std::string& pmu_folder, std::string_view event_name);

}  // namespace hwquirk
