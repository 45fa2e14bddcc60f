// From facts to verdicts, in three-valued logic.
#pragma once

#include "quirks/rules.hpp"

namespace hwquirk {

// In this order, "and" is the minimum and "or" the maximum.
enum class Truth { no, unknown, yes };

Truth evaluate(const Condition& condition, const FactRecord& fact);
Truth any_matches(const std::vector<Block>& blocks, const Facts& facts, Api api);

VerdictRecord judge(const Quirk& quirk, const Facts& facts, Api api = Api::cpu);

// Replaces the manifest's quirk texts and all its verdicts.
void judge(ManifestData& manifest, const Database& database);

}  // namespace hwquirk
