#include "probe/gpu/check.hpp"
#include "probe/gpu/kernels/common.h"

namespace hwquirk::gpu {
namespace {

// The iterations that ran, if the kernel's count of them agrees with their result.
std::optional<std::uint32_t> iterations_run(Device& device, std::uint32_t asked) {
  const auto launch = loop_launch(asked);
  Buffers buffers;
  device.run(launch, buffers);
  // A compiler may work the count out from the bound, so the result has the last word.
  std::uint32_t value = launch.args[1];
  std::optional<std::uint32_t> matches;
  for (std::uint32_t done = 1; done <= asked; ++done) {
    value = MIX(value);
    if (value == buffers.words[1] && (!matches || done == buffers.words[0])) matches = done;
  }
  return matches;
}

void measure_loops(Device& device, const Reporter& out) {
  try {
    device.build(loop_launch(1).kernel);
  } catch (const DoesNotCompile& refusal) {
    out.report("kernel.compiles", measured(false, {{"failure", refusal.what()}}));
    throw;
  }
  out.report("kernel.compiles", measured(true));
  const bool works = iterations_run(device, 1).has_value();
  out.report("kernel.runs", measured(works));
  if (!works) throw CannotMeasure{lasting("even a trivial kernel gives a wrong result")};
  // The short one is enough for the other checks, should a watchdog end the long one.
  constexpr std::uint32_t longest = 1'000'000;
  for (const std::uint32_t asked : {16'000U, longest}) {
    const auto completed = iterations_run(device, asked);
    if (!completed)
      throw CannotMeasure{lasting("a long loop gave the result of no number of iterations")};
    auto fact = measured(*completed, {{"asked", asked}});
    fact.at_least = *completed == asked && asked < longest;
    out.report("kernel.loop_iterations", fact);
    if (!fact.at_least) return;
  }
}

const GpuCheck loops_check("kernel.loops", measure_loops);

}  // namespace
}  // namespace hwquirk::gpu
