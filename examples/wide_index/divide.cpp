// Index arithmetic that kernels share with the host: division by a constant, as a multiplication.
#include <cstdint>

#include "machine_quirks.h"

// Was: #ifdef __APPLE__
#if HWQUIRK_GPU_MATH_NO_INT128_OR(1)
std::uint64_t high_half(std::uint64_t a, std::uint64_t b) {
  constexpr std::uint64_t mask = 0xffffffff;
  const std::uint64_t cross = (a >> 32) * (b & mask) + ((a & mask) * (b & mask) >> 32);
  return (a >> 32) * (b >> 32) + (cross >> 32) + (((cross & mask) + (a & mask) * (b >> 32)) >> 32);
}
#else
std::uint64_t high_half(std::uint64_t a, std::uint64_t b) {
  return static_cast<std::uint64_t>(static_cast<__uint128_t>(a) * b >> 64);
}
#endif

int main() {
  for (std::uint64_t index = 1; index < UINT64_MAX / 4; index = index * 3 + 1) {
    if (high_half(index, 0xcccccccccccccccd) >> 3 != index / 10) return 1;
  }
}
