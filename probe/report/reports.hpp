#pragma once

#include "probe/fleet/classes.hpp"
#include "probe/report/document.hpp"

namespace hwquirk {

Document machine_report(const ManifestData& manifest, const Selector& selector);
Document fleet_report(const Fleet& fleet);
Document database_reference();

// The measurements of one device that read faster side by side or as a picture.
void add_measurements(Document& report, const Facts& facts);

}  // namespace hwquirk
