#pragma once

#include <string_view>

namespace hwquirk {

// "kubernetes", "docker", "podman", "apptainer", "other" or "none"; empty if /proc is hidden.
std::string_view container_kind();

}  // namespace hwquirk
