// From facts to verdicts, in three-valued logic.
#pragma once

#include "quirks/rules.hpp"

namespace hwquirk {

VerdictRecord judge(const Quirk& quirk, const Facts& facts, Api api = Api::cpu);

// Replaces the manifest's quirk texts and all its verdicts.
void judge(ManifestData& manifest, const Database& database);

}  // namespace hwquirk
