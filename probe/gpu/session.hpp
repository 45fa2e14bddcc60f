// Runs checks on one GPU, in a process that they share while it lives.
#pragma once

#include "probe/gpu/discovery.hpp"

namespace hwquirk::gpu {

// Every check that launches a kernel relies on this one.
inline constexpr const char* loop_check = "kernel.loops";

void measure_device(DeviceId id, const Place& place, const std::vector<CheckId>& checks,
                    const ProbeOptions& options, DeviceRecord& record);

}  // namespace hwquirk::gpu
