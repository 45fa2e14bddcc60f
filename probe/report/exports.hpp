// The answers, for other tools.
#pragma once

#include "quirks/manifest.hpp"

namespace hwquirk {

enum class ExportFormat { cmake, header, env, keyval, github, json, ctest_resources, slurm, nfd };
constexpr auto names_of(ExportFormat /*tag*/) {
  return words("cmake", "header", "env", "keyval", "github", "json", "ctest-resources", "slurm",
               "nfd");
}

constexpr bool describes_whole_machine(ExportFormat format) { return format >= ExportFormat::json; }

std::string export_text(const ManifestData& manifest, const Selector& selector,
                        ExportFormat format);

}  // namespace hwquirk
