// Every answer for one selector, and the names by which a build reads them.
#pragma once

#include "quirks/manifest.hpp"

namespace hwquirk {

struct Answer {
  std::string id;
  bool is_quirk = false;
  bool noisy = false;
  FactRecord record;  // For a quirk, true if it is present.

  // "present", "absent" or "unknown"; or the value, which a fact must have.
  [[nodiscard]] std::string text() const;
};

Answer answer_quirk(const ManifestData& manifest, const QuirkId& id, const Selector& selector);
Answer answer_fact(const ManifestData& manifest, const FactId& id, const Selector& selector);

// Quirks first. Throws Error if two ids would give one name.
std::vector<Answer> all_answers(const ManifestData& manifest, const Selector& selector);

// "timer_coarse" for the CPU, "hip_timer_coarse" for hip.
std::string flat_name(const Selector& selector, std::string_view id);
// "HWQUIRK_HIP_TIMER_COARSE".
std::string variable_name(const Selector& selector, std::string_view id);

// A bracket argument, in which CMake interprets nothing.
std::string cmake_literal(std::string_view text);

}  // namespace hwquirk
