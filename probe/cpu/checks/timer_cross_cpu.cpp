// Passes a reading between two CPUs, which must never see an earlier one. One CPU meets each of the
// others in turn, so the work is linear in their number.
#include "probe/cpu/check.hpp"
#include "probe/cpu/clocks.hpp"
#include "probe/cpu/duet.hpp"

namespace hwquirk {
namespace {

constexpr std::string_view cross_cpu_property = "cross_cpu_backward_steps";
constexpr int handoffs_per_round = 64;

// Only the side whose turn it is touches the other members.
struct alignas(apart) Baton {
  std::atomic<Side> turn = Side::leader;
  std::int64_t last = INT64_MIN;
  std::int64_t prompt_handoffs = 0;
  std::int64_t backward_steps = 0;
  std::int64_t largest_backward = 0;
};

struct HandoffTally {
  Clock clock;
  std::int64_t handoffs = 0;
  std::int64_t backward_steps = 0;
  std::int64_t largest_backward = 0;
  std::string worst_pair;
  std::optional<Unknown> gap;
};

// A slow handoff hides any skew smaller than itself, so only prompt ones count as evidence.
void relay(const Clock& clock, Baton& baton, Side side) {
  for (int i = 0; i < handoffs_per_round / 2; ++i) {
    const auto wait =
        Duet::await([&] { return baton.turn.load(std::memory_order_acquire) == side; });
    std::int64_t now = clock.read();
    // An emulator may drop the fence and let the read run ahead of the handoff. Skew shows again.
    if (now < baton.last && clock.kind == ClockKind::counter) now = clock.read();
    if (now < baton.last) {
      ++baton.backward_steps;
      baton.largest_backward = std::max(baton.largest_backward, baton.last - now);
    }
    baton.last = now;
    baton.prompt_handoffs += wait == Duet::Wait::napped ? 0 : 1;
    baton.turn.store(side == Side::leader ? Side::partner : Side::leader,
                     std::memory_order_release);
  }
}

// The other clocks come from the same source as these two.
std::int64_t handoffs_wanted(const Clock& clock, const Reporter& out) {
  return out.effort(clock.is_main() || clock.kind == ClockKind::counter ? 1000 : 100);
}

std::optional<Unknown> visit(CpuPair pair, std::vector<HandoffTally>& tallies,
                             const Reporter& out) {
  std::vector<Baton> batons(tallies.size());
  const auto wants_more = [&](std::size_t i) {
    return batons[i].backward_steps == 0 &&
           batons[i].prompt_handoffs < handoffs_wanted(tallies[i].clock, out);
  };
  auto obstacle = Duet::run(out, pair, [&](Duet& duet, Side side) {
    for (std::size_t i = 0; i < tallies.size(); ++i) {
      static_cast<void>(tallies[i].clock.read());  // A bad first read is another check's finding.
      while (duet.again(side, [&] { return wants_more(i); }))
        relay(tallies[i].clock, batons[i], side);
    }
  });
  for (std::size_t i = 0; i < tallies.size(); ++i) {
    auto& tally = tallies[i];
    if (wants_more(i))
      tally.gap =
          obstacle.value_or(transient("the machine was too busy for enough prompt handoffs"));
    tally.handoffs += batons[i].prompt_handoffs;
    tally.backward_steps += batons[i].backward_steps;
    if (batons[i].largest_backward > tally.largest_backward) {
      tally.largest_backward = batons[i].largest_backward;
      tally.worst_pair = fmt::format("{},{}", number_of(pair.first), number_of(pair.second));
    }
  }
  return obstacle;
}

FactRecord fact_from(const HandoffTally& tally, std::size_t cpus) {
  Evidence evidence{{"handoffs", tally.handoffs}, {"cpus", cpus}};
  if (tally.backward_steps == 0)
    return tally.gap ? unmeasured(*tally.gap, evidence) : measured(0, evidence);
  evidence.emplace(tally.clock.kind == ClockKind::counter ? "largest_ticks" : "largest_ns",
                   tally.largest_backward);
  evidence.emplace("between_cpus", tally.worst_pair);
  return measured(tally.backward_steps, evidence);
}

void measure_timer_cross_cpu(const Machine& machine, const Reporter& out) {
  if (machine.allowed.size() < 2) throw CannotMeasure{lasting(one_cpu_reason)};
  using enum ClockKind;
  std::vector<HandoffTally> tallies;
  for (const auto& clock : readable_clocks(out, {fine, tick, counter}, {cross_cpu_property}))
    tallies.push_back({clock});
  const auto pairs = machine.star_of_pairs();
  const Pinned pinned(pairs.front().first);
  for (const auto& pair : pairs) {
    if (visit(pair, tallies, out)) break;
  }
  for (const auto& tally : tallies)
    tally.clock.report(out, cross_cpu_property, fact_from(tally, machine.allowed.size()));
}

const CpuCheck timer_cross_cpu_check("timer.cross_cpu", measure_timer_cross_cpu);

}  // namespace
}  // namespace hwquirk
