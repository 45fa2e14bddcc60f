#include "quirks/toolchain.hpp"

#include <algorithm>

namespace hwquirk {

void discount_toolchain(ManifestData& manifest, Api api, const FactId& toolchain,
                        std::string_view used) {
  for (auto& [device_id, device] : manifest.devices) {
    const auto measured_one = fact_in(device.facts, toolchain).value;
    if (device_id.api != api || !measured_one || measured_one->text().starts_with(used)) continue;
    const auto why = lasting(
        fmt::format("the probe measured {}, and this project uses {}", measured_one->text(), used));
    const auto belongs = [&](const FactId& id) {
      const auto* declaration = manifest.catalog.find(id);
      return declaration != nullptr && declaration->toolchain == toolchain.text();
    };
    for (auto& [id, fact] : device.facts) {
      if (belongs(id)) fact = unmeasured(why);
    }
    for (auto& [id, record] : device.verdicts) {
      if (record.verdict.basis != Basis::overridden && std::ranges::any_of(record.facts, belongs)) {
        record.verdict = {State::unknown, Basis::none, why.reason};
      }
    }
  }
}

}  // namespace hwquirk
