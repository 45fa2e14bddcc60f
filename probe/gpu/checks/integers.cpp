#include "probe/analysis/wide_integers.hpp"
#include "probe/gpu/check.hpp"
#include "probe/gpu/kernels/common.h"

namespace hwquirk::gpu {
namespace {

using Results = std::array<std::uint64_t, 5>;

std::vector<Results> run(Device& device, const Reporter& out, const char* kernel) {
  const auto cases = wide_cases();
  std::vector<std::array<std::uint64_t, INTEGER_CELLS>> cells;
  for (const auto& [a, b, remainder] : cases) cells.push_back({a, b, remainder});
  Buffers buffers;
  buffers.set_cells(cells);

  auto launch = launch_over(device, out, {kernel}, cases.size());
  launch.args[1] = 80;
  device.run(launch, buffers);
  std::vector<Results> results;
  for (const auto& c : buffers.cells_as<decltype(cells)::value_type>())
    results.push_back({c[3], c[4], c[5], c[6], c[7]});
  return results;
}

FactRecord int64_fact(Device& device, const Reporter& out) {
  const auto results = run(device, out, "integers");
  std::int64_t wrong = 0;
  for (std::size_t i = 0; const auto& [a, b, remainder] : wide_cases()) {
    const Results expected{a + b, a * b, a / b, a % b,
                           static_cast<std::uint64_t>(static_cast<std::int64_t>(a) >> 37)};
    wrong += results[i++] == expected ? 0 : 1;
  }
  return measured(wrong == 0, {{"cases", results.size()}, {"wrong", wrong}});
}

FactRecord high_fact(Device& device, const Reporter& out) {
  std::vector<std::uint64_t> halves;
  for (const auto& results : run(device, out, "integers-high")) halves.push_back(results[0]);
  return multiply_high_fact(halves);
}

FactRecord wide_fact(Device& device, const Reporter& out) {
  std::vector<Int128Result> wide;
  for (const auto& r : run(device, out, "integers-wide"))
    wide.push_back({r[0], r[1], r[2], r[3], r[4]});
  return int128_fact(wide);
}

// GLSL rounds the quotient down and C toward zero, so either remainder passes.
FactRecord remainder_fact(Device& device) {
  constexpr std::int32_t divisor = 768;
  Buffers buffers;
  device.run({{"remainder"}, 1, 1, {static_cast<std::uint32_t>(-1), divisor}}, buffers);
  const auto result = static_cast<std::int32_t>(buffers.words[0]);
  return measured(result == -1 || result == divisor - 1, {{"-1 % 768", result}});
}

void measure_integers(Device& device, const Reporter& out) {
  const bool int64 = device.offers(Feature::int64);
  for (const char* id : {"math.int64", "math.multiply_high_64"}) {
    if (!int64) out.report(id, not_offered());
  }
  const auto& links = out.earlier("compiler.int128_links");
  const bool may_work = device.offers(Feature::int128) && links.value != Value(false);
  if (!may_work) out.report("math.int128", links.value ? links : not_offered());
  require_loops(out, 256);  // Division loops.
  if (int64) expect(device, out, {{"remainder"}, {"integers"}, {"integers-high"}});
  out.report("math.signed_remainder",
             attempt(out, "remainder", [&] { return remainder_fact(device); }).record);
  if (!int64) return;
  out.report("math.int64", attempt(out, "int64", [&] { return int64_fact(device, out); }).record);
  out.report("math.multiply_high_64",
             attempt(out, "multiply-high", [&] { return high_fact(device, out); }).record);
  if (may_work)
    out.report("math.int128",
               attempt_to_compile(
                   out, "int128", [&] { return wide_fact(device, out); },
                   device.api() == Api::opencl ? Use::beyond_the_language : Use::valid));
}

const GpuCheck integers_check("math.integers", measure_integers);

}  // namespace
}  // namespace hwquirk::gpu
