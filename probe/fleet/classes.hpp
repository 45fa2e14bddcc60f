// Many machines, grouped by their answers.
#pragma once

#include <deque>

#include "probe/fleet/profile.hpp"
#include "quirks/rules.hpp"

namespace hwquirk {

struct MachineClass {
  std::vector<std::string> machines;
  std::vector<std::uint32_t> answers;  // Into Fleet::answers.
};

struct Fleet {
  // Each distinct answer is kept once, so that a fleet of all-different machines stays small.
  struct Answer {
    std::string device;
    std::string id;
    ProfileEntry entry;
  };

  std::deque<Answer> answers;
  std::vector<MachineClass> classes;  // The largest first.
  std::map<QuirkId, QuirkText> quirks;
  std::vector<std::string> damaged;  // A message for each file.

  [[nodiscard]] Profile profile(const MachineClass& group) const;
};

Fleet read_fleet(const std::vector<std::string>& files, const Database& site,
                 const Selector& selector);

}  // namespace hwquirk
