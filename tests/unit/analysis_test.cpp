#include <cmath>

#include "probe/analysis/accuracy.hpp"
#include "probe/analysis/clock_rate.hpp"
#include "probe/analysis/clock_steps.hpp"
#include "probe/analysis/edge_cases.hpp"
#include "probe/analysis/wide_integers.hpp"
#include "probe/system/kernel_clock.hpp"
#include "tests/unit/support.hpp"

namespace hwquirk {
namespace {

StepTally tally_of(const std::vector<std::int64_t>& readings) {
  StepTally tally;
  tally.add(readings);
  return tally;
}

TEST_CASE("a slow read is not a coarse clock") {
  CHECK(tally_of({0, 1503, 3010, 4521}).granularity() == 1);
  CHECK(tally_of({0, 2000, 5000, 7000}).granularity() == 1000);
  CHECK(tally_of({0, 0, 62, 62, 125, 125, 1000}).granularity() == 62.5);
}

TEST_CASE("a wrap is a step forward, and a step back is counted") {
  CHECK(tally_of({INT64_MAX - 1, INT64_MIN + 1}).backward_steps == 0);
  CHECK(tally_of({100, 200, 170, 300}).largest_backward == 30);
}

TEST_CASE("a rate is decided only when its whole interval is on one side of 1%") {
  const auto agreement = [](std::int64_t advance, Nanos slack, double granularity) {
    return compare_rate(rate_between({0, 0ms, slack}, {advance, 10ms, slack}, granularity).value(),
                        1);
  };
  CHECK(agreement(10'050'000, 1us, 1) == Agreement::within_tolerance);
  CHECK(agreement(10'200'000, 1us, 1) == Agreement::beyond_tolerance);
  CHECK(agreement(9'800'000, 1us, 1) == Agreement::beyond_tolerance);
  CHECK(agreement(10'200'000, 100us, 1) == Agreement::undecided);
  CHECK(agreement(12'000'000, 1us, 4e6) == Agreement::undecided);
  CHECK_FALSE(rate_between({0, 0ms, 6ms}, {1, 10ms, 6ms}, 1).has_value());
}

TEST_CASE_TEMPLATE("correctly rounded results are within half an ULP, and one step off is seen",
                   Float, float, double) {
  const auto samples = math_samples<Float>();
  std::vector<Float> results;
  std::ranges::transform(samples, std::back_inserter(results), &MathSample<Float>::nearest);
  const auto exact = accuracy_facts<Float>(samples, results);
  results[0] = std::nextafter(std::nextafter(results[0], Float{0}), Float{0});
  const auto off = accuracy_facts<Float>(samples, results);
  const std::string stem = sizeof(Float) == 4 ? "math.sqrt_f32" : "math.sqrt_f64";
  const auto error = [&](const Facts& facts) {
    return facts.at(FactId(stem + "_error_milliulp")).value->as<std::int64_t>();
  };
  CHECK(error(exact) <= 500);
  CHECK(error(off) >= 1500);
  CHECK(error(off) <= 2500);
  CHECK(exact.at(FactId(stem + "_digest")) != off.at(FactId(stem + "_digest")));
}

TEST_CASE("each edge case alone can fail its property") {
  const auto cases = edge_cases<float>();
  std::vector<float> right;
  std::ranges::transform(cases, std::back_inserter(right), &EdgeCase<float>::expected);
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const auto id = fact_id("math.{}_f32", name_of(cases[i].property));
    auto wrong = right;
    wrong[i] = wrong[i] == 0 ? -wrong[i] : 0;
    CHECK(edge_case_facts<float>(right).at(id).text() == "true");
    CHECK(edge_case_facts<float>(wrong).at(id).text() == "false");
  }
}

TEST_CASE("wide integer results are judged against 32-bit limbs") {
  CHECK(reference_product(UINT64_MAX, UINT64_MAX).high == UINT64_MAX - 1);
  std::vector<Int128Result> results;
  std::vector<std::uint64_t> high_halves;
  for (const auto& [a, b, remainder] : wide_cases()) {
    results.push_back({reference_product(a, b).high, a * b, a, remainder, a >> 40});
    high_halves.push_back(results.back().product_high);
  }
  CHECK(int128_fact(results).text() == "true");
  CHECK(multiply_high_fact(high_halves).text() == "true");
  ++results.back().quotient;
  ++high_halves.back();
  CHECK(int128_fact(results).text() == "false");
  CHECK(multiply_high_fact(high_halves).text() == "false");
}

}  // namespace
}  // namespace hwquirk
