// x86 only.
#pragma once

#include <cpuid.h>

#include <cstdint>

namespace hwquirk {

struct CpuidLeaf {
  std::uint32_t eax = 0;
  std::uint32_t ebx = 0;
  std::uint32_t ecx = 0;
  std::uint32_t edx = 0;
};

// A leaf past the highest one returns unrelated data, so callers check the range.
inline CpuidLeaf cpuid(std::uint32_t leaf) {
  CpuidLeaf result;
  __cpuid_count(leaf, 0, result.eax, result.ebx, result.ecx, result.edx);
  return result;
}

constexpr bool has_bit(std::uint32_t bits, int position) { return (bits >> position & 1) != 0; }

}  // namespace hwquirk
