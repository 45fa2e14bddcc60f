#pragma once

#include "quirks/manifest.hpp"

namespace hwquirk {

// A header of answers for C and C++. It holds nothing noisy, so it changes only when an answer
// does.
std::string header_text(const ManifestData& manifest, const Selector& selector);

}  // namespace hwquirk
