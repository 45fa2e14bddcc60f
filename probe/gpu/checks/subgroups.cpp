#include "probe/gpu/analysis/subgroups.hpp"

#include "probe/gpu/check.hpp"
#include "probe/gpu/kernels/common.h"

namespace hwquirk::gpu {
namespace {

std::vector<std::uint32_t> run(Device& device, const char* kernel, std::uint32_t team_size,
                               std::uint32_t subgroup_size) {
  Buffers buffers;
  buffers.words.assign(std::size_t{team_size} * SUBGROUP_RESULT_WORDS, 0);
  device.run({{kernel}, 1, team_size, {subgroup_seed, subgroup_size}}, buffers);
  return buffers.words;
}

void measure_subgroups(Device& device, const Reporter& out) {
  const bool offered = device.offers(Feature::subgroups);
  out.report("team.subgroups", measured(offered));
  out.report("team.subgroup_ballot_offered", measured(offered && device.offers(Feature::ballot)));
  out.report("team.subgroup_shuffle_offered", measured(offered && device.offers(Feature::shuffle)));
  if (!offered || !device.offers(Feature::ballot))
    out.report("team.subgroup_ballot", not_offered());
  if (!offered || !device.offers(Feature::shuffle))
    out.report("team.subgroup_shuffle", not_offered());
  if (!offered) throw CannotMeasure{lasting("the device offers no subgroups")};
  auto claim = device.limits().subgroup_size;
  if (claim != 0) out.report("team.subgroup_size_claimed", measured(claim));

  require_loops(out, 64);
  const auto team_size = safe_team_size(device, out, 256);
  const auto words = run(device, "subgroup", team_size, 1);
  if (claim == 0) out.report("team.subgroup_size_claimed", measured(claim = words[2]));
  const auto size = observed_subgroup_size(words);
  if (size == team_size && size < claim) {
    throw CannotMeasure{lasting("no team that works is as wide as a subgroup")};
  }
  auto observed = measured(size, {{"team_size", team_size}});
  observed.at_least = size == team_size;
  out.report("team.subgroup_size", observed);
  out.report("team.subgroup_size_as_claimed", measured(size == claim));

  const auto lanes = static_cast<std::uint32_t>(size);
  if (device.offers(Feature::ballot)) {
    out.report(
        "team.subgroup_ballot",
        attempt(out, "ballot", [&] {
          constexpr std::uint32_t mask_bits = 128;  // A whole team may be one subgroup.
          return ballot_fact(run(device, "subgroup-ballot", std::min(team_size, mask_bits), lanes));
        }).record);
  }
  if (device.offers(Feature::shuffle)) {
    out.report("team.subgroup_shuffle",
               attempt(out, "shuffle", [&] {
                 return shuffle_fact(run(device, "subgroup-shuffle", team_size, lanes), lanes);
               }).record);
  }
}

const GpuCheck subgroups_check("team.subgroups", measure_subgroups);

}  // namespace
}  // namespace hwquirk::gpu
