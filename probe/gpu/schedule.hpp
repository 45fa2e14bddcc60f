// Measures an API's devices, separate cards side by side.
#pragma once

#include "probe/gpu/discovery.hpp"

namespace hwquirk::gpu {

struct Assignment {
  DeviceId id;
  const Place* place;
  std::vector<CheckId> checks;
};

// A software device competes for the CPUs, and one card may be listed twice, so only devices with
// different PCI addresses overlap: at most one for each CPU.
void measure_devices(std::span<const Assignment> work, const ProbeOptions& options,
                     ManifestData& manifest);

}  // namespace hwquirk::gpu
