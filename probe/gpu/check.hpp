// What the GPU checks share.
#pragma once

#include "probe/check.hpp"
#include "probe/gpu/device.hpp"

namespace hwquirk::gpu {

using GpuCheck = Check<Device>;

// A step of the check, in which a refusal or an obstacle costs only this record.
StepResult attempt(const Reporter& out, const std::string& name,
                   const std::function<FactRecord()>& work, Use use = Use::valid);

// Likewise, but the answer is false if the work does not compile or kills its process.
FactRecord attempt_to_compile(const Reporter& out, const std::string& name,
                              const std::function<FactRecord()>& work, Use use = Use::valid);

// Device::expect, as a step, since a compiler can die.
void expect(Device& device, const Reporter& out, const std::vector<Kernel>& kernels);

// Throws CannotMeasure unless a loop has been seen to finish this many iterations.
void require_loops(const Reporter& out, std::int64_t iterations);

// For checks that are not about team sizes: at most this, and no more than is known to work.
std::uint32_t safe_team_size(const Device& device, const Reporter& out, std::int64_t wanted = 64);

// One thread for each of `count` cases, which is also the first argument.
Launch launch_over(const Device& device, const Reporter& out, Kernel kernel, std::size_t count);

Launch loop_launch(std::uint32_t iterations);

inline FactRecord claimed(std::int64_t limit) {
  return limit != 0 ? measured(limit) : unmeasured(lasting("only a driver with a GPU can say"));
}

inline FactRecord not_offered() { return measured(false, {{"offered", false}}); }

}  // namespace hwquirk::gpu
