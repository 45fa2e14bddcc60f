// The CPU as this process sees it. /proc/cpuinfo is not that: under an emulator it shows the host.
// cpu_identity_<architecture>.cpp implements this.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "quirks/linux/affinity.hpp"

namespace hwquirk {

// On AArch64: MIDR's implementer, part number, and variant * 16 + revision.
struct CpuSignature {
  std::int64_t family = 0;
  std::int64_t model = 0;
  std::int64_t stepping = 0;
};

// Empty members are those that the platform does not tell.
struct CpuIdentity {
  std::string vendor;
  std::string name;
  std::optional<CpuSignature> signature;
  std::string feature_bits;
  std::string hypervisor;
  std::string microcode;
  // The allowed CPUs by the kind of their core; empty where all the machine's cores are alike.
  std::map<std::string, std::vector<Cpu>> kinds;
};

CpuIdentity read_cpu_identity(const std::vector<Cpu>& allowed);

}  // namespace hwquirk
