// What a machine answers, less noise, in a form that compares across machines.
#pragma once

#include "quirks/manifest.hpp"

namespace hwquirk {

// Names that pair the devices of two manifests, whatever their indices and driver versions:
// "cpu", "vulkan llvmpipe", "cuda NVIDIA H100 #2".
std::map<std::string, DeviceId> device_identities(const ManifestData& manifest);

struct ProfileEntry {
  std::string value;
  bool is_quirk = false;
  bool transient = false;
};

// By device identity, then by id.
using Profile = std::map<std::string, std::map<std::string, ProfileEntry>>;

Profile profile_of(const ManifestData& manifest, const Selector& selector);

struct Difference {
  std::string subject;
  std::string before;
  std::string after;
};

// Devices, then quirks, then facts. A transient unknown differs from nothing.
std::vector<Difference> differences(const Profile& before, const Profile& after);

}  // namespace hwquirk
