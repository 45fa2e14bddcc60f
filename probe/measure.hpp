// Chooses the checks to run, and turns their results into a manifest.
#pragma once

#include <functional>
#include <set>

#include "probe/runner/reporter.hpp"
#include "quirks/manifest.hpp"

namespace hwquirk {

using CheckFilter = std::function<bool(const CheckId&)>;

// In the order of their declarations.
std::vector<CheckId> declared_checks(Api api);

// The checks of these areas, and identity. No areas means all. Throws Error on an unknown area.
CheckFilter checks_in_areas(const std::vector<std::string>& areas);

// Runs the wanted checks on top of what the manifest already holds, and judges the result.
void measure(ManifestData& manifest, Api api, const Fingerprint& fingerprint,
             const CheckFilter& wanted, const ProbeOptions& options);

}  // namespace hwquirk
