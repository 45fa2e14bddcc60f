// IEEE 754 behaviour. Operands are volatile, so that the machine does the arithmetic.
#include <cfenv>
#include <cmath>
#include <limits>

#include "probe/analysis/edge_cases.hpp"
#include "probe/analysis/floats.hpp"
#include "probe/cpu/arch.hpp"
#include "probe/cpu/check.hpp"
#include "probe/system/trap.hpp"

namespace hwquirk {
namespace {

template <class Float>
Float evaluate(const EdgeCase<Float>& edge) {
  const volatile Float a = edge.a;
  const volatile Float b = edge.b;
  switch (edge.operation) {
    using enum EdgeOperation;
    case multiply:
    case times_zero:
      return a * b;
    case divide:
      return a / b;
    case fma:
      return std::fma(a, b, edge.c);
    case minus_self:
      return a - edge.a;
    default:
      return a + b;
  }
}

template <class Float>
void report_edge_cases(const Reporter& out) {
  std::vector<Float> results;
  std::ranges::transform(edge_cases<Float>(), std::back_inserter(results), evaluate<Float>);
  out.report(edge_case_facts<Float>(results));
}

FactRecord fma_instruction_fact() {
  const auto instruction = arch::arithmetic().fma_instruction;
  if (instruction == nullptr || signal_raised_by([&] { instruction(1, 1, 1); }) != 0)
    return unmeasured(lasting("the probe knows no FMA instruction on this CPU"));
  return measured(std::ranges::all_of(edge_cases<double>(), [&](const auto& edge) {
    return edge.operation != EdgeOperation::fma ||
           instruction(edge.a, edge.b, edge.c) == edge.expected;
  }));
}

// Each result is inexact, so it must differ between rounding up and rounding down.
template <class Float>
std::array<Float, 5> inexact_results(int mode, Float sign) {
  const volatile Float one = sign;
  const volatile Float three = 3;
  const volatile Float tiny = sign * std::numeric_limits<Float>::epsilon() / 8;
  const volatile Float just_over_one = 1 + std::numeric_limits<Float>::epsilon();
  const volatile std::int64_t odd = (std::int64_t{1} << 60) + 1;
  const int before = std::fegetround();
  std::fesetround(mode);
  const volatile Float sum = one + tiny;
  const volatile Float product = one * just_over_one * just_over_one;
  const volatile Float quotient = one / three;
  const volatile Float root = one * std::sqrt(three);
  const volatile Float converted = one * static_cast<Float>(odd);
  std::fesetround(before);
  return {sum, product, quotient, root, converted};
}

template <class Float>
void find_ignored_rounding(std::vector<std::string>& ignored) {
  constexpr auto operations = words("add", "multiply", "divide", "sqrt", "convert");
  const auto up = inexact_results<Float>(FE_UPWARD, 1);
  const auto down = inexact_results<Float>(FE_DOWNWARD, 1);
  const auto positive_to_zero = inexact_results<Float>(FE_TOWARDZERO, 1);
  const auto negative_to_zero = inexact_results<Float>(FE_TOWARDZERO, -1);
  for (std::size_t i = 0; i < operations.size(); ++i) {
    if (bits_of(up[i]) != bits_of(down[i]) + 1 || positive_to_zero[i] != down[i] ||
        negative_to_zero[i] != -down[i]) {
      ignored.push_back(fmt::format("{}_{}", operations[i], float_name<Float>));
    }
  }
}

int long_double_bits() {
  int bits = 0;
  const volatile long double one = 1;
  long double half = 1;
  while (bits < std::numeric_limits<long double>::digits) {
    const volatile long double sum = one + half;
    if (sum - one != half) break;
    ++bits;
    half /= 2;
  }
  return bits;
}

void measure_math_floats(const Machine& /*machine*/, const Reporter& out) {
  const volatile double one = 1;
  out.report("math.f64", measured(one + std::numeric_limits<double>::epsilon() - one ==
                                  std::numeric_limits<double>::epsilon()));
  report_edge_cases<float>(out);
  report_edge_cases<double>(out);
  out.report("math.long_double_bits_claimed", measured(std::numeric_limits<long double>::digits));
  out.report("math.long_double_bits", measured(long_double_bits()));
  std::vector<std::string> ignored;
  find_ignored_rounding<float>(ignored);
  find_ignored_rounding<double>(ignored);
  out.report("math.rounding_modes_honoured",
             ignored.empty()
                 ? measured(true)
                 : measured(false, {{"ignored_by", fmt::to_string(fmt::join(ignored, " "))}}));
  out.report("math.fma_instruction_fused", fma_instruction_fact());
}

const CpuCheck math_floats_check("math.floats", measure_math_floats);

}  // namespace
}  // namespace hwquirk
