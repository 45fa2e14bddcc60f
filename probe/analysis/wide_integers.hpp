// Inputs and judging for 128-bit arithmetic. The references use no type wider than 64 bits.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "quirks/fact.hpp"

namespace hwquirk {

// a is a * b + remainder divided by b, so one product serves as the reference for everything.
struct WideCase {
  std::uint64_t a;
  std::uint64_t b;
  std::uint64_t remainder;
};

std::vector<WideCase> wide_cases();

struct Product {
  std::uint64_t high;
  std::uint64_t low;
};

Product reference_product(std::uint64_t a, std::uint64_t b);

// What a device computes for one case, with p = a * b.
struct Int128Result {
  std::uint64_t product_high;
  std::uint64_t product_low;
  std::uint64_t quotient;   // (p + remainder) / b
  std::uint64_t remainder;  // (p + remainder) % b
  std::uint64_t converted;  // (a >> 40 << 80) to float and back, shifted down by 80
};

FactRecord int128_fact(std::span<const Int128Result> results);
FactRecord multiply_high_fact(std::span<const std::uint64_t> results);

}  // namespace hwquirk
