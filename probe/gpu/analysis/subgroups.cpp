#include "probe/gpu/analysis/subgroups.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "probe/gpu/kernels/common.h"

namespace hwquirk::gpu {
namespace {

struct Member {
  std::uint32_t lane;
  std::uint32_t token;
  std::span<const std::uint32_t> results;
};

// Each kernel is judged by its own grouping: a compiler may give two kernels different widths.
std::map<std::uint32_t, std::vector<Member>> subgroups_in(std::span<const std::uint32_t> words) {
  std::map<std::uint32_t, std::vector<Member>> subgroups;
  for (std::uint32_t thread = 0; thread < words.size() / SUBGROUP_RESULT_WORDS; ++thread) {
    const auto results =
        words.subspan(std::size_t{thread} * SUBGROUP_RESULT_WORDS, SUBGROUP_RESULT_WORDS);
    subgroups[results[0]].push_back({results[1], MIX(thread + subgroup_seed), results});
  }
  return subgroups;
}

FactRecord tally(std::int64_t checked, std::int64_t wrong) {
  if (checked == 0) return unmeasured(lasting("no lane read from a lane that ran"));
  return measured(wrong == 0, {{"threads", checked}, {"wrong", wrong}});
}

}  // namespace

std::int64_t observed_subgroup_size(std::span<const std::uint32_t> words) {
  std::int64_t most = 0;
  for (const auto& subgroup : subgroups_in(words))
    most = std::max<std::int64_t>(most, std::ssize(subgroup.second));
  return most;
}

FactRecord ballot_fact(std::span<const std::uint32_t> words) {
  std::int64_t checked = 0;
  std::int64_t wrong = 0;
  for (const auto& [id, members] : subgroups_in(words)) {
    std::array<std::uint32_t, 8> masks{};
    for (const auto& member : members) {
      const std::size_t against = (member.token & 0x10000U) != 0 ? 0 : 4;
      masks.at(against + member.lane / 32 % 4) |= 1U << member.lane % 32;
    }
    for (const auto& member : members) {
      ++checked;
      wrong += std::ranges::equal(member.results.subspan(4), masks) ? 0 : 1;
    }
  }
  return tally(checked, wrong);
}

FactRecord shuffle_fact(std::span<const std::uint32_t> words, std::uint32_t size) {
  std::int64_t checked = 0;
  std::int64_t wrong = 0;
  for (const auto& [id, members] : subgroups_in(words)) {
    for (const auto& member : members) {
      const auto source =
          std::ranges::find(members, (2 * size - 1 - member.lane) % size, &Member::lane);
      if (source == members.end()) continue;
      ++checked;
      wrong += member.results[3] == source->token ? 0 : 1;
    }
  }
  return tally(checked, wrong);
}

}  // namespace hwquirk::gpu
