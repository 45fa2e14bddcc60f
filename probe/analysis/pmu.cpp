#include "probe/analysis/pmu.hpp"

#include <cmath>
#include <numeric>

#include "probe/analysis/statistics.hpp"

namespace hwquirk {

FactRecord spread_fact(std::span<const LoopRuns> sizes) {
  std::int64_t widest = 0;
  std::size_t runs = 0;
  for (const auto& size : sizes) {
    const auto [least, most] = std::ranges::minmax(size.counts);
    widest = std::max(widest,
                      (most - least) * 1'000'000 / std::max<std::int64_t>(1, median(size.counts)));
    runs += size.counts.size();
  }
  return measured(widest, {{"runs", runs}});
}

Precision judge_precision(std::vector<LoopRuns> sizes, const InterruptedRuns& interrupted,
                          std::int64_t per_turn, bool needs_interrupts) {
  const auto overhead = median(sizes.front().counts) - per_turn * sizes.front().turns;
  sizes.push_back(interrupted.runs);
  std::vector<std::int64_t> excesses;
  for (const auto& size : sizes) {
    for (const auto count : size.counts) excesses.push_back(count - per_turn * size.turns);
  }
  const auto [least, most] = std::ranges::minmax(excesses);
  const Evidence evidence{{"runs", excesses.size()},
                          {"least_excess", least},
                          {"most_excess", most},
                          {"longest_loop", interrupted.runs.turns},
                          {"interrupts", interrupted.interrupts}};
  if (needs_interrupts && interrupted.interrupts == 0) {
    const auto untested = unmeasured(transient("no timer interrupt could be forced"), evidence);
    return {measured(overhead), least == most ? untested : measured(false, evidence), untested};
  }
  const auto& counts = interrupted.runs.counts;
  const auto calm = std::ssize(counts) * (overhead + per_turn * interrupted.runs.turns);
  return {measured(overhead), measured(least == most, evidence),
          extra_per_thousand_fact(
              {{calm}, {std::reduce(counts.begin(), counts.end())}, interrupted.interrupts})};
}

std::int64_t Disturbed::extra() const {
  return std::ranges::min(counts) - std::ranges::min(calm_counts);
}

FactRecord extra_per_thousand_fact(const Disturbed& runs) {
  if (runs.disturbances == 0) return unmeasured(lasting("none could be provoked"));
  return measured(std::llround(1000 * static_cast<double>(runs.extra()) /
                               static_cast<double>(runs.disturbances)),
                  {{"provoked", runs.disturbances}, {"extra", runs.extra()}});
}

Facts skid_facts(std::string_view event, const SkidTrials& trials) {
  const Evidence evidence{{"trials", trials.skids.size()}, {"period", trials.period}};
  const auto delivered = trials.skids.size() - static_cast<std::size_t>(trials.lost);
  Facts facts{{fact_id("pmu.{}_overflows_lost", event), measured(trials.lost, evidence)}};
  constexpr std::array<std::pair<const char*, std::size_t>, 4> ranks{
      {{"min", 0}, {"median", 50}, {"p99", 99}, {"max", 100}}};
  for (const auto& [name, percent] : ranks) {
    auto& fact = facts[fact_id("pmu.{}_skid_{}", event, name)] =
        measured(percentile(trials.skids, percent), evidence);
    fact.at_least = trials.lost > 0 && trials.skids.size() * percent / 100 >= delivered;
  }
  return facts;
}

FactRecord margin_fact(const FactRecord& skid_max, std::optional<std::int64_t> assumed_skid) {
  if (!skid_max.value) return unmeasured(skid_max.unknown);
  if (skid_max.at_least)
    return unmeasured(lasting("an overflow never arrived, so no margin is safe"));
  constexpr std::int64_t least_margin = 100;  // The least that rr allows any CPU.
  const auto worst = skid_max.value->as<std::int64_t>();
  Evidence evidence{{"skid_max", worst}};
  if (assumed_skid) evidence.emplace("assumed_skid", *assumed_skid);
  return measured(std::max(2 * worst, assumed_skid.value_or(least_margin)), evidence);
}

FactRecord speclockmap_fact(const Disturbed& locked_adds, const Disturbed& control) {
  if (locked_adds.extra() <= 0 && control.extra() <= 0)
    return unmeasured(lasting("the lock event counts no locked instruction of any kind"));
  return measured(locked_adds.extra() > 0,
                  {{"locked_adds", locked_adds.disturbances}, {"counted", locked_adds.extra()}});
}

FactRecord checkpointed_undercount_fact(const LoopRuns& runs) {
  // A counter that shows nothing is one without the feature, which tools detect and do without.
  const auto fell_short = [&](std::int64_t count) { return count > 0 && count < runs.turns; };
  return measured(std::ranges::any_of(runs.counts, fell_short),
                  {{"branches", runs.turns}, {"least_count", std::ranges::min(runs.counts)}});
}

FactRecord overflow_overcount_fact(const Disturbed& overflowing,
                                   std::int64_t extra_per_thousand_interrupts) {
  if (overflowing.extra() < 0)
    return unmeasured(transient("the kernel throttled the counter as it overflowed"));
  // An overflow is an interrupt, and may add what any other interrupt adds.
  const auto allowed =
      (std::max<std::int64_t>(0, extra_per_thousand_interrupts) * overflowing.disturbances + 999) /
      1000;
  return measured(overflowing.extra() > allowed,
                  {{"extra", overflowing.extra()}, {"allowed", allowed}});
}

FactRecord lost_branch_fact(const LoopRuns& few, const LoopRuns& many) {
  const auto expected = 2 * (many.turns - few.turns);
  const auto counted = std::ranges::min(many.counts) - std::ranges::min(few.counts);
  return measured(counted < expected, {{"expected", expected}, {"counted", counted}});
}

FactRecord ll_sc_fact(const Disturbed& atomics, const Disturbed& control, bool has_lse) {
  if (control.extra() < control.disturbances)
    return measured(!has_lse, {{"counter_works", false}, {"lse", has_lse}});
  // The event is speculative, so a mispredicted path may add a few.
  return measured(atomics.extra() >= atomics.disturbances,
                  {{"atomics", atomics.disturbances}, {"exclusive_stores", atomics.extra()}});
}

}  // namespace hwquirk
