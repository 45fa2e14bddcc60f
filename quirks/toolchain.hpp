#pragma once

#include "quirks/manifest.hpp"

namespace hwquirk {

// Makes unknown what was measured of a toolchain whose name does not start with `used`.
void discount_toolchain(ManifestData& manifest, Api api, const FactId& toolchain,
                        std::string_view used);

}  // namespace hwquirk
