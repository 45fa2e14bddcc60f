// Float types, IEEE 754 edge cases and the accuracy of functions, judged as on a CPU.
#include <algorithm>

#include "probe/analysis/accuracy.hpp"
#include "probe/analysis/edge_cases.hpp"
#include "probe/analysis/floats.hpp"
#include "probe/gpu/check.hpp"
#include "probe/gpu/kernels/common.h"

namespace hwquirk::gpu {
namespace {

template <class Float>
struct Operation {
  std::uint32_t code;
  Float a;
  Float b;
  Float c = 0;
};

template <class Float>
Kernel math_kernel() {
  return {fmt::format("math-{}", float_name<Float>)};
}

template <class Float>
std::vector<Float> evaluate(Device& device, const Reporter& out, const Kernel& kernel,
                            const std::vector<Operation<Float>>& operations) {
  Buffers buffers{{}, {}};
  std::vector<std::array<Float, 4>> cells;
  for (const auto& [code, a, b, c] : operations) {
    buffers.words.push_back(code);
    cells.push_back({a, b, c, 1234});
  }
  buffers.set_cells(cells);
  device.run(launch_over(device, out, kernel, operations.size()), buffers);
  std::vector<Float> results;
  for (const auto& cell : buffers.cells_as<std::array<Float, 4>>()) results.push_back(cell[3]);
  return results;
}

// Every result is exact, and needs the last bit of a significand of this many digits.
template <class Float>
FactRecord type_fact(Device& device, const Reporter& out, const Kernel& kernel, int digits) {
  const auto last = static_cast<Float>(std::ldexp(1.0, 1 - digits));
  const auto results = evaluate<Float>(
      device, out, kernel,
      {{MATH_ADD, 1, last}, {MATH_ADD, 1 + last, -1}, {MATH_MULTIPLY, 1 + 2 * last, 1.5}});
  return measured(results == std::vector<Float>{1 + last, last, Float{1.5} + 3 * last});
}

template <class Float>
Facts edge_facts(Device& device, const Reporter& out, const Kernel& kernel) {
  constexpr std::array codes{MATH_ADD,        MATH_MULTIPLY,   MATH_DIVIDE,   MATH_FMA,
                             MATH_TIMES_ZERO, MATH_MINUS_SELF, MATH_PLUS_ZERO};
  std::vector<Operation<Float>> operations;
  for (const auto& edge : edge_cases<Float>()) {
    operations.push_back(
        {codes.at(static_cast<std::size_t>(edge.operation)), edge.a, edge.b, edge.c});
  }
  return edge_case_facts<Float>(evaluate(device, out, kernel, operations));
}

template <class Float>
void report_edges(Device& device, const Reporter& out, Feature keeps_special) {
  auto facts = edge_facts<Float>(device, out, math_kernel<Float>());
  // In Vulkan a kernel has to ask for what the device advertises.
  if (device.api() == Api::vulkan && device.offers(keeps_special)) {
    const auto id = fact_id("math.special_values_kept_{}", float_name<Float>);
    facts[id] = edge_facts<Float>(device, out, {math_kernel<Float>().variant + "-preserve"}).at(id);
  }
  out.report(facts);
}

void measure_floats(Device& device, const Reporter& out) {
  using enum Feature;
  out.report("math.special_values_claimed_f32", measured(device.offers(keeps_special_f32)));
  out.report("math.denormals_claimed_f32", measured(device.offers(keeps_denormal_f32)));
  out.report("math.special_values_claimed_f64",
             measured(device.offers(f64) && device.offers(keeps_special_f64)));
  out.report("math.denormals_claimed_f64",
             measured(device.offers(f64) && device.offers(keeps_denormal_f64)));
  std::vector kernels{math_kernel<float>()};
  device.offers(f16) ? kernels.push_back({"math-f16"}) : out.report("math.f16", not_offered());
  device.offers(f64) ? kernels.push_back(math_kernel<double>())
                     : out.report("math.f64", not_offered());
  require_loops(out, 64);
  expect(device, out, kernels);

  if (device.offers(f16)) {
    out.report("math.f16", attempt(out, "f16", [&] {
                             return type_fact<float>(device, out, {"math-f16"}, 11);
                           }).record);
  }
  report_edges<float>(device, out, keeps_special_f32);
  if (!device.offers(f64)) throw CannotMeasure{lasting("the device offers no f64")};
  out.report("math.f64", type_fact<double>(device, out, math_kernel<double>(), 53));
  report_edges<double>(device, out, keeps_special_f64);
}

template <class Float>
void report_functions(Device& device, const Reporter& out, bool transcendentals) {
  constexpr std::array codes{MATH_SQRT, MATH_RSQRT, MATH_DIVIDE, MATH_EXP, MATH_LOG, MATH_POW,
                             MATH_SIN,  MATH_COS,   MATH_TANH,   MATH_SIN, MATH_COS, MATH_TANH};
  auto samples = math_samples<Float>();
  if (!transcendentals)
    std::erase_if(samples, [](const auto& one) { return one.function > MathFunction::divide; });
  std::vector<Operation<Float>> operations;
  for (const auto& sample : samples) {
    operations.push_back({codes.at(static_cast<std::size_t>(sample.function)), sample.x, sample.y});
  }
  out.report(
      accuracy_facts<Float>(samples, evaluate(device, out, math_kernel<Float>(), operations)));
}

void measure_functions(Device& device, const Reporter& out) {
  require_loops(out, 1024);  // Argument reduction loops.
  report_functions<float>(device, out, true);
  if (!device.offers(Feature::f64)) throw CannotMeasure{lasting("the device offers no f64")};
  report_functions<double>(device, out, device.offers(Feature::f64_transcendentals));
  throw CannotMeasure{lasting("the API has this function only for f32")};
}

const GpuCheck floats_check("math.floats", measure_floats);
const GpuCheck functions_check("math.functions", measure_functions);

}  // namespace
}  // namespace hwquirk::gpu
