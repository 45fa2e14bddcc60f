// Operations whose IEEE 754 result shows fusing, flushing or a lost special value.
#pragma once

#include <span>
#include <vector>

#include "quirks/fact.hpp"

namespace hwquirk {

// times_zero and minus_self have a constant or a repeated operand, which compilers like to fold.
enum class EdgeOperation { add, multiply, divide, fma, times_zero, minus_self, plus_zero };

enum class EdgeProperty { fma_fused, denormals_kept, special_values_kept };
constexpr auto names_of(EdgeProperty /*tag*/) {
  return words("fma_fused", "denormals_kept", "special_values_kept");
}

template <class Float>
struct EdgeCase {
  EdgeProperty property;
  const char* name;
  EdgeOperation operation;
  Float a;
  Float b;
  Float c;
  Float expected;
};

template <class Float>
std::span<const EdgeCase<Float>> edge_cases();

// From one result for each case: math.<property>_<type>.
template <class Float>
Facts edge_case_facts(std::span<const Float> results);

}  // namespace hwquirk
