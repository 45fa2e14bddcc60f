// Whether to skip a test, and why. An unknown quirk and a transient unknown never skip one.
#pragma once

#include "quirks/rules.hpp"

namespace hwquirk {

std::optional<std::string> reason_to_skip(const ManifestData& manifest, const QuirkId& id,
                                          const Selector& selector);

// A need is "fact", or a comparison such as "team.max_size>=512".
Condition parse_need(std::string_view need, FactType type);
std::optional<std::string> unmet_need(const ManifestData& manifest, std::string_view need,
                                      const Selector& selector);

}  // namespace hwquirk
