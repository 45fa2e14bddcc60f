// Sets up a launch of kernels/atomic.kernel, and judges what it left.
#pragma once

#include "probe/gpu/device.hpp"

namespace hwquirk::gpu {

struct AtomicTrial {
  AtomicCase atomic;
  std::uint32_t teams;
  std::uint32_t team_size;
  std::uint32_t active_threads;

  [[nodiscard]] Launch launch() const;
  [[nodiscard]] Buffers buffers() const;
};

struct AtomicTally {
  std::int64_t operations = 0;
  bool total_right = true;         // The cell ends where the operations must leave it.
  bool returns_right = true;       // The values returned are those that it held.
  std::int64_t control_lost = 0;   // Updates that the same threads lost without an atomic.
  std::int64_t team_switches = 0;  // Beyond those of teams that run one after another.
};

AtomicTally tally_atomics(const AtomicTrial& trial, const Buffers& after);

}  // namespace hwquirk::gpu
