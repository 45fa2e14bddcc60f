#include "quirks/manifest.hpp"

namespace hwquirk {

void absorb(ManifestData& whole, ManifestData part) {
  if (whole.probe_version.empty()) {
    whole = std::move(part);
    return;
  }
  for (const auto& declaration : part.catalog.declarations()) {
    if (!whole.catalog.has_pattern(declaration.pattern)) whole.catalog.add(declaration);
  }
  whole.quirks.merge(part.quirks);
  whole.devices.merge(part.devices);
  whole.apis_without_devices.merge(part.apis_without_devices);
}

}  // namespace hwquirk
