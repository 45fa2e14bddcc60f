// Files of data/ that the build compiles in (see cmake/Embed.cmake).
#pragma once

#include <span>
#include <string_view>

namespace hwquirk::embedded {

struct File {
  std::string_view name;
  std::string_view content;
};

std::span<const File> facts();
std::string_view facts_digest();

std::span<const File> quirks();
std::string_view quirks_digest();

// Only in the probe.
std::span<const File> kernel_sources();
std::span<const File> math_references();
std::span<const File> pmu_events();
std::span<const File> processors();
std::span<const File> report_page();
std::span<const File> spirv_modules();

}  // namespace hwquirk::embedded
