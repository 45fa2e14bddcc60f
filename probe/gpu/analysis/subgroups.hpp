// Judges what kernels/subgroup.kernel wrote.
#pragma once

#include <cstdint>
#include <span>

#include "quirks/fact.hpp"

namespace hwquirk::gpu {

inline constexpr std::uint32_t subgroup_seed = 77;

// The most threads that named one subgroup.
std::int64_t observed_subgroup_size(std::span<const std::uint32_t> words);

FactRecord ballot_fact(std::span<const std::uint32_t> words);
FactRecord shuffle_fact(std::span<const std::uint32_t> words, std::uint32_t size);

}  // namespace hwquirk::gpu
