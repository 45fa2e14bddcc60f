#pragma once

#include <bit>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace hwquirk {

template <class Float>
using BitsOf = std::conditional_t<sizeof(Float) == 4, std::uint32_t, std::uint64_t>;

// Results are compared as bits: == calls the two zeros equal, and denormals too if it flushes them.
template <class Float>
constexpr BitsOf<Float> bits_of(Float value) {
  return std::bit_cast<BitsOf<Float>>(value);
}

template <class Float>
constexpr std::string_view float_name = sizeof(Float) == 4 ? "f32" : "f64";

}  // namespace hwquirk
