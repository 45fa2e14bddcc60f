// Manifests as plain text, for people.
#pragma once

#include <string>

#include "quirks/manifest.hpp"

namespace hwquirk {

// What is odd here and what to do about it, on one screen.
std::string summary_text(const ManifestData& manifest, std::string_view path,
                         bool answers_by_default);

// Of a quirk or a fact. Throws Error if the id is neither.
std::string explanation_text(const ManifestData& manifest, std::string_view id,
                             const Selector& selector);

}  // namespace hwquirk
