// The worst case of many machines, as one manifest. The order of adding them does not matter.
#pragma once

#include "quirks/rules.hpp"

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

// Throws Error for the first file that cannot be read or added.
ManifestData pool_of_files(const std::vector<std::string>& files, const Database& site);

}  // namespace hwquirk
