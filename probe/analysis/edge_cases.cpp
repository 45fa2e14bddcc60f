#include "probe/analysis/edge_cases.hpp"

#include <cmath>
#include <limits>

#include "probe/analysis/floats.hpp"

namespace hwquirk {

template <class Float>
std::span<const EdgeCase<Float>> edge_cases() {
  using Limits = std::numeric_limits<Float>;
  using enum EdgeProperty;
  using enum EdgeOperation;
  constexpr Float eps = Limits::epsilon();
  constexpr Float tiny = Limits::min();
  constexpr Float inf = Limits::infinity();
  constexpr Float nan = Limits::quiet_NaN();
  constexpr Float zero = 0;
  // Constants, so that the compiler's arithmetic fixes them and not the machine's.
  static constexpr auto cases = std::to_array<EdgeCase<Float>>({
      {fma_fused, "(1+e)(1-e)-1", fma, 1 + eps, 1 - eps, -1, -eps * eps},
      {fma_fused, "(1+e)(1+e)-(1+2e)", fma, 1 + eps, 1 + eps, -1 - 2 * eps, eps * eps},
      {denormals_kept, "min*0.5", multiply, tiny, 0.5, 0, tiny / 2},
      {denormals_kept, "denormal*4", multiply, tiny / 2, 4, 0, tiny * 2},
      {denormals_kept, "denormal+denormal", add, tiny / 4, tiny / 4, 0, tiny / 2},
      {special_values_kept, "nan+1", add, nan, 1, 0, nan},
      {special_values_kept, "inf+1", add, inf, 1, 0, inf},
      {special_values_kept, "inf+-inf", add, inf, -inf, 0, nan},
      {special_values_kept, "-0+-0", add, -zero, -zero, 0, -zero},
      {special_values_kept, "inf*x with x=0", multiply, inf, 0, 0, nan},
      {special_values_kept, "-1*x with x=0", multiply, -1, 0, 0, -zero},
      {special_values_kept, "inf*0.0", times_zero, inf, 0, 0, nan},
      {special_values_kept, "-1*0.0", times_zero, -1, 0, 0, -zero},
      {special_values_kept, "x-x with x=nan", minus_self, nan, 0, 0, nan},
      {special_values_kept, "x-x with x=inf", minus_self, inf, 0, 0, nan},
      {special_values_kept, "-0+0.0", plus_zero, -zero, 0, 0, zero},
      {special_values_kept, "inf/2", divide, inf, 2, 0, inf},
  });
  return cases;
}

template <class Float>
Facts edge_case_facts(std::span<const Float> results) {
  const auto cases = edge_cases<Float>();
  Facts facts;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const auto& edge = cases[i];
    const auto id = fact_id("math.{}_{}", name_of(edge.property), float_name<Float>);
    auto& fact = facts.try_emplace(id, measured(true)).first->second;
    if (std::isnan(edge.expected) ? std::isnan(results[i])
                                  : bits_of(results[i]) == bits_of(edge.expected)) {
      continue;
    }
    fact.value = false;
    fact.evidence.emplace(edge.name, fmt::format("{}", results[i]));
  }
  return facts;
}

template std::span<const EdgeCase<float>> edge_cases();
template std::span<const EdgeCase<double>> edge_cases();
template Facts edge_case_facts(std::span<const float>);
template Facts edge_case_facts(std::span<const double>);

}  // namespace hwquirk
