// Chooses the checks to run, and turns their results into a manifest.
#pragma once

#include <functional>
#include <set>

#include "probe/runner/reporter.hpp"
#include "quirks/manifest.hpp"

namespace hwquirk {

using CheckFilter = std::function<bool(DeviceId, const CheckId&)>;

// On the selected devices, the checks of these areas and identity. No areas means all.
// Throws Error on an unknown area.
CheckFilter checks_in_areas(const Selector& selector, const std::vector<std::string>& areas);

struct Subject {
  Api api = Api::cpu;
  std::string target;  // If not empty, measure the API's compiler for this GPU, and no device.
};

// Runs the wanted checks on top of what the manifest already holds, and judges the result.
// The manifest is of this one subject. Every device gets a record, if only an empty one.
void measure(ManifestData& manifest, const Subject& subject, const Fingerprint& fingerprint,
             const CheckFilter& wanted, const ProbeOptions& options);

}  // namespace hwquirk
