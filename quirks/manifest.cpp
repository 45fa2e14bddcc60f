#include "quirks/manifest.hpp"

namespace hwquirk {

void absorb(ManifestData& whole, ManifestData part) {
  if (whole.probe_version.empty()) {
    whole = std::move(part);
    return;
  }
  whole.devices.merge(part.devices);
  whole.apis_without_devices.merge(part.apis_without_devices);
}

}  // namespace hwquirk
