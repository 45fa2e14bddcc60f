#include "probe/gpu/analysis/teams.hpp"

#include <numeric>

#include "probe/gpu/kernels/common.h"

namespace hwquirk::gpu {
namespace {

using Words = std::vector<std::uint32_t>;

std::uint32_t stir_registers(std::uint32_t value, const Launch& launch) {
  const auto [seed, rounds, stride, unused] = launch.args;
  std::array<std::uint32_t, LIVE_REGISTERS> live{};
  for (auto& one : live) one = value += stride;
  for (std::uint32_t round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < live.size(); ++i)
      live[i] = (live[i] ^ seed) + live[(i + 1) % live.size()];
  }
  return std::accumulate(live.begin(), live.end(), value, std::bit_xor());
}

std::uint32_t fold_private_array(std::span<const std::uint32_t> starts, std::uint32_t thread,
                                 const Launch& launch) {
  const auto [seed, count, stride, unused] = launch.args;
  std::array<std::uint32_t, PRIVATE_WORDS> own{};
  for (std::uint32_t i = 0; i < PRIVATE_WORDS; ++i)
    own[(i * stride + thread) % PRIVATE_WORDS] = starts[thread] + i;
  auto value = starts[(thread + 1) % starts.size()];
  for (std::uint32_t i = 0; i < PRIVATE_WORDS; ++i)
    value = value * 31 + own[(i + seed) % PRIVATE_WORDS];
  return value;
}

void add_team(Words& words, TeamKernel kind, const Launch& launch, std::uint32_t team) {
  const auto size = launch.team_size;
  const auto seed = launch.args[0];
  Words starts(size);
  for (std::uint32_t thread = 0; thread < size; ++thread)
    starts[thread] = MIX(team * size + thread + seed) + size;
  const auto sum = std::accumulate(starts.begin(), starts.end(), 0U);
  for (std::uint32_t thread = 0; thread < size; ++thread) {
    auto value = starts[thread];
    if (kind == TeamKernel::reduction) value = sum + thread;
    if (kind == TeamKernel::register_heavy) value = stir_registers(value, launch);
    if (kind == TeamKernel::private_array) value = fold_private_array(starts, thread, launch);
    if (kind == TeamKernel::shared_memory) {
      for (auto i = size - 1 - thread; i < launch.args[1]; i += size) value += MIX(i + team + seed);
    }
    words.push_back(value);
  }
}

}  // namespace

Launch team_launch(TeamKernel kind, std::uint32_t team_size, std::uint32_t shared_words) {
  constexpr std::uint32_t rounds = 3;
  constexpr std::uint32_t stride = 37;
  return {kernel_of(kind),
          2,
          team_size,
          {team_size + 12345, kind == TeamKernel::shared_memory ? shared_words : rounds, stride},
          4 * shared_words};
}

Words expected_words(TeamKernel kind, const Launch& launch) {
  Words words;
  for (std::uint32_t team = 0; team < launch.teams; ++team) add_team(words, kind, launch, team);
  return words;
}

SizeSearch search_size(std::int64_t claim, const std::function<StepResult(std::int64_t)>& trial) {
  std::int64_t good = 0;
  std::int64_t bad = claim + 1;
  std::string failure;
  bool lost_device = false;
  for (auto size = claim; size > good;) {
    const auto [record, death] = trial(size);
    if (!record.value && death == Death::none) return {unmeasured(record.unknown), lost_device};
    lost_device |= death == Death::device;
    if (record.value == Value(true)) {
      good = size;
    } else {
      bad = size;
      failure = record.value ? record.evidence.at("failure").text() : record.unknown.reason;
    }
    const auto grain =
        good < 256
            ? 1
            : static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(good))) / 128;
    if (good == 0) {
      size = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(bad - 1)));
    } else if (lost_device) {
      break;
    } else {
      // Most limits are powers of two, and one more trial shows that.
      const bool round_number = std::has_single_bit(static_cast<std::uint64_t>(good));
      size = round_number && good + grain < bad ? good + grain : (good + bad) / 2 / grain * grain;
    }
  }
  Evidence evidence{{"claimed", claim}};
  if (good < claim) evidence.insert({{"fails_at", bad}, {"failure", failure}});
  return {measured(good, evidence), lost_device};
}

}  // namespace hwquirk::gpu
