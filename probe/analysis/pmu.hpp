// From raw counter observations to facts. Nothing here touches a counter.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "quirks/fact.hpp"

namespace hwquirk {

// The most telling first.
enum class CounterState { usable, silent_zero, unscheduled, denied, absent };
constexpr auto names_of(CounterState /*tag*/) {
  return words("usable", "silent_zero", "unscheduled", "denied", "absent");
}

// Counts from repeated runs of one loop.
struct LoopRuns {
  std::int64_t turns = 0;
  std::vector<std::int64_t> counts;
};

// The widest (max - min) / median over the sizes.
FactRecord spread_fact(std::span<const LoopRuns> sizes);

struct InterruptedRuns {
  LoopRuns runs;
  std::int64_t interrupts = 0;  // In all of them.
};

struct Precision {
  FactRecord overhead;
  FactRecord exact;
  FactRecord extra_per_thousand_interrupts;
};

// Exact: every run of every size, disturbed by interrupts or not, is per_turn * turns + a constant.
Precision judge_precision(std::vector<LoopRuns> sizes, const InterruptedRuns& interrupted,
                          std::int64_t per_turn, bool needs_interrupts);

// The same code run with and without some disturbances.
struct Disturbed {
  std::vector<std::int64_t> calm_counts;
  std::vector<std::int64_t> counts;
  std::int64_t disturbances = 0;

  // The least of each, since anything else that happened to a run can only have added counts.
  [[nodiscard]] std::int64_t extra() const;
};

FactRecord extra_per_thousand_fact(const Disturbed& runs);

struct SkidTrials {
  std::int64_t period = 0;
  std::vector<std::int64_t> skids;  // For an overflow that never came, how far the count got.
  std::int64_t lost = 0;
};

// pmu.<event>_skid_{min,median,p99,max} and _overflows_lost.
Facts skid_facts(std::string_view event, const SkidTrials& trials);

// Twice the worst skid seen, and never less than what the database assumes.
FactRecord margin_fact(const FactRecord& skid_max, std::optional<std::int64_t> assumed_skid);

// Zen's events for locked operations committed through SpecLockMap, and for all of them.
FactRecord speclockmap_fact(const Disturbed& locked_adds, const Disturbed& control);

// A checkpointed counter over a loop, after being disabled and enabled again.
FactRecord checkpointed_undercount_fact(const LoopRuns& runs);

// A loop counted plainly, and with a period that overflows inside it.
FactRecord overflow_overcount_fact(const Disturbed& overflowing,
                                   std::int64_t extra_per_thousand_interrupts);

// Two sizes of a loop that has two conditional branches a turn, one of them between two CPUIDs.
FactRecord lost_branch_fact(const LoopRuns& few, const LoopRuns& many);

// Arm's count of exclusive stores, over the compiler's atomics and over a loop that has them.
FactRecord ll_sc_fact(const Disturbed& atomics, const Disturbed& control, bool has_lse);

}  // namespace hwquirk
