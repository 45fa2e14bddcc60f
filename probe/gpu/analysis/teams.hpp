// The kernel classes of kernels/team.kernel, and the search for the largest size that works.
#pragma once

#include "probe/gpu/device.hpp"

namespace hwquirk::gpu {

enum class TeamKernel { trivial, reduction, register_heavy, private_array, shared_memory };
constexpr auto names_of(TeamKernel /*tag*/) {
  return words("trivial", "reduction", "register_heavy", "private_array", "shared_memory");
}

inline constexpr std::array team_classes{TeamKernel::trivial, TeamKernel::reduction,
                                         TeamKernel::register_heavy, TeamKernel::private_array};

inline Kernel kernel_of(TeamKernel kind) { return {fmt::format("team-{}", name_of(kind))}; }

Launch team_launch(TeamKernel kind, std::uint32_t team_size, std::uint32_t shared_words);
std::vector<std::uint32_t> expected_words(TeamKernel kind, const Launch& launch);

// A trial gives true, false with a "failure" in its evidence, a death, or an unknown.
// The result is the largest size up to the claim that passed, to within a 128th above 256.
// A lost device disturbs other jobs, so after one the search only halves.
struct SizeSearch {
  FactRecord largest;
  bool lost_device = false;
};
SizeSearch search_size(std::int64_t claim, const std::function<StepResult(std::int64_t)>& trial);

}  // namespace hwquirk::gpu
