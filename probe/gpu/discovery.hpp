// Finds an API's devices without loading a driver into this process.
#pragma once

#include "probe/gpu/device.hpp"
#include "probe/runner/attempt.hpp"

namespace hwquirk::gpu {

// How a new process gets to one device.
struct Place {
  std::string name;
  std::string only_driver;  // The driver file to load, where loading them all fails.
  std::size_t ordinal = 0;
  std::string target;
  // Set for a driver that failed while it was loading. It stands in the manifest as a device.
  std::optional<Attempt> failure;
  std::string pci_address;  // Empty if it has none, or the driver does not say.
};

struct Discovery {
  std::vector<Place> places;
  std::string why_none;
};

Discovery discover(Api api, const ProbeOptions& options);

// Throws Error if there is no compiler, or it does not know the target.
Discovery discover_target(Api api, const std::string& target, const ProbeOptions& options);

// In a child process.
std::unique_ptr<Device> open_place(Api api, const Place& place);

}  // namespace hwquirk::gpu
