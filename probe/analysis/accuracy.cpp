#include "probe/analysis/accuracy.hpp"

#include <charconv>
#include <cmath>
#include <limits>

#include "probe/analysis/floats.hpp"
#include "quirks/embedded.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

constexpr double largest_error_milliulp = 1e12;  // Also stands for NaN and infinity.

template <class Float>
Float from_hex(std::string_view digits) {
  BitsOf<Float> bits = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), bits, 16);
  return std::bit_cast<Float>(bits);
}

template <class Float>
double error_milliulp(const MathSample<Float>& sample, Float result) {
  if (!std::isfinite(result)) return largest_error_milliulp;
  const int ulp_exponent = std::ilogb(sample.nearest) + 1 - std::numeric_limits<Float>::digits;
  const double ulps = std::ldexp(double{result} - double{sample.nearest}, -ulp_exponent);
  return std::min(std::fabs(ulps * 1000 - sample.exact_minus_nearest_milliulp),
                  largest_error_milliulp);
}

struct Tally {
  std::int64_t samples = 0;
  std::int64_t not_finite = 0;
  double worst = -1;
  double worst_input = 0;
  std::string result_bits;
};

}  // namespace

template <class Float>
std::vector<MathSample<Float>> math_samples() {
  std::vector<MathSample<Float>> samples;
  std::optional<MathFunction> function;  // Empty in the sections of the other type.
  for (const auto line : split(embedded::math_references().front().content, "\n")) {
    if (line.starts_with('#') || (!function && !line.starts_with('['))) continue;
    const auto fields = split(line, "[] \r");
    if (line.starts_with('[')) {
      function =
          fields.at(1) == float_name<Float> ? from_name<MathFunction>(fields[0]) : std::nullopt;
    } else {
      samples.push_back({*function, from_hex<Float>(fields.at(0)), from_hex<Float>(fields.at(1)),
                         from_hex<Float>(fields.at(2)),
                         static_cast<int>(parse_integer(fields.at(3)).value())});
    }
  }
  return samples;
}

template <class Float>
Facts accuracy_facts(std::span<const MathSample<Float>> samples, std::span<const Float> results) {
  std::map<MathFunction, Tally> tallies;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    auto& tally = tallies[samples[i].function];
    ++tally.samples;
    tally.not_finite += std::isfinite(results[i]) ? 0 : 1;
    tally.result_bits += fmt::format("{:x} ", bits_of(results[i]));
    if (const double error = error_milliulp(samples[i], results[i]); error > tally.worst) {
      tally.worst = error;
      tally.worst_input = samples[i].x;
    }
  }
  Facts facts;
  for (const auto& [function, tally] : tallies) {
    const auto stem = fmt::format("math.{}_{}", name_of(function), float_name<Float>);
    auto error =
        measured(std::llround(tally.worst),
                 {{"samples", tally.samples}, {"worst_at", fmt::format("{}", tally.worst_input)}});
    error.at_least = tally.worst >= largest_error_milliulp;
    facts[fact_id("{}_error_milliulp", stem)] = std::move(error);
    facts[fact_id("{}_digest", stem)] = measured(digest(tally.result_bits));
    if (function == MathFunction::tanh_large) {
      facts[fact_id("math.tanh_{}_saturates", float_name<Float>)] = measured(
          tally.not_finite == 0, {{"samples", tally.samples}, {"not_finite", tally.not_finite}});
    }
  }
  return facts;
}

template std::vector<MathSample<float>> math_samples();
template std::vector<MathSample<double>> math_samples();
template Facts accuracy_facts(std::span<const MathSample<float>>, std::span<const float>);
template Facts accuracy_facts(std::span<const MathSample<double>>, std::span<const double>);

}  // namespace hwquirk
