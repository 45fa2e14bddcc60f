// The worst case of many machines, as one manifest. The order of adding them does not matter.
#pragma once

#include "quirks/manifest.hpp"

namespace hwquirk {

class Pool {
 public:
  // A machine or another pool. Throws Error if it declares a fact otherwise than the rest.
  void add(ManifestData manifest, const std::string& file);

  ManifestData manifest() &&;

 private:
  struct Member {
    Api api;
    DeviceRecord record;
  };

  void add_device(const std::string& identity, Api api, DeviceRecord device);

  ManifestData whole_;
  std::map<std::string, Member> devices_;  // By identity.
};

}  // namespace hwquirk
