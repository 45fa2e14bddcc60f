// Names for CPU signatures, from data/processors.toml.
#pragma once

#include <string>

#include "quirks/linux/cpu_identity.hpp"

namespace hwquirk {

// Empty members are not in the table.
struct ProcessorNames {
  std::string vendor;
  std::string microarchitecture;
};

// `cpuid_vendor` is empty on Arm, where the family is the implementer.
ProcessorNames name_processor(std::string_view cpuid_vendor, const CpuSignature& signature);

}  // namespace hwquirk
