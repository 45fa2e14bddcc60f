// Inputs, references and judging for maths functions, the same for every device.
#pragma once

#include <span>
#include <vector>

#include "quirks/fact.hpp"

namespace hwquirk {

// Large arguments are apart because many devices are right only near zero.
enum class MathFunction {
  sqrt,
  rsqrt,
  divide,
  exp,
  log,
  pow,
  sin,
  cos,
  tanh,
  sin_large,
  cos_large,
  tanh_large,
};
constexpr auto names_of(MathFunction /*tag*/) {
  return words("sqrt", "rsqrt", "divide", "exp", "log", "pow", "sin", "cos", "tanh", "sin_large",
               "cos_large", "tanh_large");
}

// The references come from data/, so they owe nothing to the arithmetic under test.
template <class Float>
struct MathSample {
  MathFunction function;
  Float x;
  Float y;  // Only divide and pow use it.
  Float nearest;
  int exact_minus_nearest_milliulp;
};

template <class Float>
std::vector<MathSample<Float>> math_samples();

// From one result for each sample: math.<function>_<type>_error_milliulp and _digest for the
// functions that the samples cover, and math.tanh_<type>_saturates.
template <class Float>
Facts accuracy_facts(std::span<const MathSample<Float>> samples, std::span<const Float> results);

}  // namespace hwquirk
