// The largest team and the most shared memory that give right answers.
#include <algorithm>

#include "probe/gpu/analysis/teams.hpp"
#include "probe/gpu/check.hpp"
#include "probe/gpu/kernels/common.h"
#include "quirks/catalog.hpp"

namespace hwquirk::gpu {
namespace {

FactRecord run_trial(Device& device, TeamKernel kind, const Launch& launch) {
  Buffers buffers;
  buffers.words.assign(std::size_t{launch.teams} * launch.team_size, 0);
  try {
    device.run(launch, buffers);
  } catch (const Refused& refusal) {
    return measured(false, {{"failure", refusal.what()}});
  }
  if (buffers.words == expected_words(kind, launch)) return measured(true);
  return measured(false, {{"failure", "wrong results"}});
}

// A kernel that works at no size says nothing about sizes.
FactRecord unless_all_failed(FactRecord largest) {
  if (largest.value != Value(0)) return largest;
  return unmeasured(lasting("the kernel fails at every size"), largest.evidence);
}

std::uint32_t shared_words_of(TeamKernel kind, std::int64_t team_size) {
  const bool shares = kind == TeamKernel::reduction || kind == TeamKernel::private_array;
  return static_cast<std::uint32_t>(shares ? team_size : 1);
}

FactRecord claim_of(Device& device, const Reporter& out, TeamKernel kind) {
  return attempt(out, fmt::format("building {}", name_of(kind)),
                 [&] {
                   const auto limits = device.limits_of(kernel_of(kind));
                   if (kind == TeamKernel::shared_memory) return measured(limits.shared_bytes);
                   const bool shares = shared_words_of(kind, 2) == 2;
                   return measured(std::min(limits.team_size,
                                            shares ? limits.shared_bytes / 4 : limits.team_size),
                                   limits.evidence);
                 })
      .record;
}

SizeSearch search_class(Device& device, const Reporter& out, TeamKernel kind, std::int64_t claim) {
  if (kind == TeamKernel::private_array) {
    require_loops(out, std::int64_t{4} * PRIVATE_WORDS);
    device.require_private_memory(std::int64_t{4} * PRIVATE_WORDS);
  }
  return search_size(claim, [&](std::int64_t size) {
    return attempt(out, fmt::format("a {} team of {}", name_of(kind), size), [&] {
      return run_trial(
          device, kind,
          team_launch(kind, static_cast<std::uint32_t>(size), shared_words_of(kind, size)));
    });
  });
}

void measure_teams(Device& device, const Reporter& out) {
  out.report("team.max_size_claimed", claimed(device.limits().team_size));
  require_loops(out, 64);
  std::vector<Kernel> kernels{kernel_of(TeamKernel::shared_memory)};
  std::ranges::transform(team_classes, std::back_inserter(kernels), kernel_of);
  expect(device, out, kernels);

  const auto& rule = *builtin_catalog().find("team.max_size");
  std::optional<FactRecord> overall;
  std::optional<std::int64_t> safe;  // Once a size has lost the device, none above this is tried.
  std::vector<std::string_view> short_classes;
  std::int64_t lowest_claim = device.limits().team_size;
  for (const auto kind : team_classes) {
    auto largest = claim_of(device, out, kind);
    out.report(fact_id("team.{}_max_size_claimed", name_of(kind)), largest);
    if (largest.value) {
      const auto claim = largest.value->as<std::int64_t>();
      const auto ceiling = std::min(claim, safe.value_or(claim));
      const auto search = search_class(device, out, kind, ceiling);
      largest = unless_all_failed(search.largest);
      lowest_claim = std::min(lowest_claim, claim);
      if (largest.value && largest.value != Value(ceiling)) short_classes.push_back(name_of(kind));
      largest.at_least = largest.value == Value(ceiling) && ceiling < claim;
      if (search.lost_device && largest.value) safe = largest.value->as<std::int64_t>();
    }
    out.report(fact_id("team.{}_max_size", name_of(kind)), largest);
    largest.evidence.emplace("class", name_of(kind));
    overall = overall ? merged(*overall, largest, rule) : largest;
    if (!short_classes.empty())
      out.report("team.classes_below_claimed",
                 measured(fmt::to_string(fmt::join(short_classes, " "))));
  }
  out.report("team.max_size", *overall);
  if (!overall->value) throw CannotMeasure{overall->unknown};
  if (short_classes.empty()) out.report("team.classes_below_claimed", measured(""));
  out.report("team.kernel_limit_shortfall", measured(device.limits().team_size - lowest_claim));
}

void measure_shared_memory(Device& device, const Reporter& out) {
  constexpr auto kind = TeamKernel::shared_memory;
  constexpr std::int64_t block_bytes = 256;  // Runtimes round their own share up.
  out.report("team.shared_bytes_claimed", claimed(device.limits().shared_bytes));
  require_loops(out, 64);
  const auto claim = claim_of(device, out, kind);
  if (!claim.value) throw CannotMeasure{claim.unknown};
  const auto blocks = claim.value->as<std::int64_t>() / block_bytes;
  const auto team_size = safe_team_size(device, out, 256);
  require_loops(out, 4 * (blocks * block_bytes / 4 / team_size + 1));
  auto largest = unless_all_failed(
      search_size(blocks, [&](std::int64_t size) {
        return attempt(out, fmt::format("{} bytes", size * block_bytes), [&] {
          return run_trial(
              device, kind,
              team_launch(kind, team_size, static_cast<std::uint32_t>(size * block_bytes / 4)));
        });
      }).largest);
  if (!largest.value) throw CannotMeasure{largest.unknown};
  const auto usable = largest.value->as<std::int64_t>();
  largest.evidence.erase("claimed");
  largest.evidence.erase("fails_at");
  out.report("team.shared_bytes", measured(usable * block_bytes, largest.evidence));
  out.report("team.shared_bytes_shortfall", measured((blocks - usable) * block_bytes));
}

const GpuCheck teams_check("team.size", measure_teams);
const GpuCheck shared_memory_check("team.shared_memory", measure_shared_memory);

}  // namespace
}  // namespace hwquirk::gpu
