#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "quirks/manifest.hpp"

namespace hwquirk {

inline constexpr int manifest_format_version = 1;
inline constexpr std::size_t max_manifest_bytes = 32 << 20;
inline constexpr std::ptrdiff_t max_manifest_values = 2'000'000;
inline constexpr int max_manifest_depth = 16;

// These throw Error, naming the file and the cause.
ManifestData load_manifest(const std::string& path);
ManifestData parse_manifest(std::string text, std::string_view file_name);

std::string to_json(const ManifestData& manifest);

// One fact on one line, as a child process streams it.
std::string fact_to_line(const FactId& id, const FactRecord& record);
std::pair<FactId, FactRecord> fact_from_line(std::string_view line);

}  // namespace hwquirk
