// libm's accuracy, and the hardware's reciprocal square root estimate.
#include <cmath>

#include "probe/analysis/accuracy.hpp"
#include "probe/analysis/floats.hpp"
#include "probe/cpu/arch.hpp"
#include "probe/cpu/check.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

template <class Float>
Float evaluate_sample(const MathSample<Float>& sample) {
  const Float x = sample.x;
  switch (sample.function) {
    using enum MathFunction;
    case sqrt:
      return std::sqrt(x);
    case rsqrt:
      return 1 / std::sqrt(x);
    case divide:
      return x / sample.y;
    case exp:
      return std::exp(x);
    case log:
      return std::log(x);
    case pow:
      return std::pow(x, sample.y);
    case sin:
    case sin_large:
      return std::sin(x);
    case cos:
    case cos_large:
      return std::cos(x);
    default:
      return std::tanh(x);
  }
}

// Reports each function's facts, and adds those that no usable libm would give to the list.
template <class Float>
void report_functions(const Reporter& out, std::vector<std::string>& inaccurate) {
  constexpr std::int64_t tolerated_milliulp = 10'000;  // glibc's worst here is under 3 ULP.
  const auto samples = math_samples<Float>();
  std::vector<Float> results;
  std::ranges::transform(samples, std::back_inserter(results), evaluate_sample<Float>);
  const auto facts = accuracy_facts<Float>(samples, results);
  out.report(facts);
  for (const auto function : names_of(MathFunction{})) {
    const auto name = fmt::format("{}_{}", function, float_name<Float>);
    const FactRecord& error = facts.at(fact_id("math.{}_error_milliulp", name));
    if (error.value->as<std::int64_t>() > tolerated_milliulp) inaccurate.push_back(name);
  }
}

void report_estimate(const Reporter& out) {
  const auto estimate = arch::arithmetic().rsqrt_estimate;
  if (estimate == nullptr) throw CannotMeasure{lasting(arch::no_code_reason)};
  double worst = 0;
  std::string bits;
  for (const auto& sample : math_samples<float>()) {
    if (sample.function != MathFunction::rsqrt) continue;
    const float result = estimate(sample.x);
    worst =
        std::max(worst, std::isfinite(result) ? std::fabs(double{result} / sample.nearest - 1) : 1);
    bits += fmt::format("{:x} ", bits_of(result));
  }
  out.report("math.rsqrt_estimate_error_ppm", measured(std::llround(std::min(worst, 1e6) * 1e6)));
  out.report("math.rsqrt_estimate_digest", measured(digest(bits)));
}

void measure_math_functions(const Machine& /*machine*/, const Reporter& out) {
  std::vector<std::string> inaccurate;
  report_functions<float>(out, inaccurate);
  report_functions<double>(out, inaccurate);
  out.report("math.inaccurate_functions", measured(fmt::to_string(fmt::join(inaccurate, " "))));
  report_estimate(out);
}

const CpuCheck math_functions_check("math.functions", measure_math_functions);

}  // namespace
}  // namespace hwquirk
