// The wording that the summary, the reports and explanations share.
#pragma once

#include "probe/report/document.hpp"
#include "quirks/manifest.hpp"

namespace hwquirk {

struct QuirkOnDevice {
  const QuirkId* id;
  const QuirkText* text;
  const VerdictRecord* record;
};

// Worst first.
std::vector<QuirkOnDevice> quirks_in_state(const ManifestData& manifest, const DeviceRecord& device,
                                           State state);

std::string device_heading(const DeviceId& id, const DeviceRecord& device);
std::string fact_with_evidence(const FactRecord& fact);

// The verdict, what it overrules, and its evidence.
void add_verdict_fields(Table& fields, const VerdictRecord& record, const Facts& facts);
// The rule, the workaround and the sources.
void add_advice_fields(Table& fields, const QuirkText& quirk);

}  // namespace hwquirk
