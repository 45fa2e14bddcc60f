// One thread stores equal lanes while another loads them. One mixed load proves tearing. None
// proves something only after many observed changes, and if an access that must tear did.
#include <bit>
#include <cstring>
#include <span>

#include "probe/cpu/arch.hpp"
#include "probe/cpu/check.hpp"
#include "probe/cpu/duet.hpp"
#include "probe/cpu/libatomic.hpp"

namespace hwquirk {
namespace {

// An emulator's first tear has taken 77,400 changes to appear.
constexpr std::int64_t changes_that_clear = 300'000;
constexpr int loads_per_round = 16384;

struct Tally {
  std::int64_t changes = 0;
  std::int64_t tears = 0;
};

struct alignas(apart) Arena {
  std::array<std::byte, 2 * apart> bytes{};
  std::atomic<bool> round_over = false;
};

void write_round(const arch::WideAccess& access, void* cell, Arena& arena, std::uint64_t& lane) {
  for (int i = 0; i < 4 * loads_per_round && !arena.round_over.load(std::memory_order_relaxed);
       ++i) {
    access.store(cell, ++lane);
  }
  arena.round_over.store(true, std::memory_order_relaxed);
}

void read_round(const arch::WideAccess& access, const void* cell, Arena& arena, Tally& tally) {
  alignas(64) std::array<std::uint64_t, 8> lanes{};
  const auto used = std::span(lanes).first(static_cast<std::size_t>(access.bytes) / 8);
  access.load(cell, lanes.data());
  Tally round;
  for (int i = 0; i < loads_per_round && !arena.round_over.load(std::memory_order_relaxed); ++i) {
    const auto previous = lanes[0];
    access.load(cell, lanes.data());
    round.changes += lanes[0] != previous ? 1 : 0;
    round.tears += std::ranges::all_of(used, [&](auto lane) { return lane == lanes[0]; }) ? 0 : 1;
  }
  arena.round_over.store(true, std::memory_order_relaxed);
  tally.changes += round.changes;
  tally.tears += round.tears;
}

struct Subject {
  FactId id;
  arch::WideAccess access;
  std::size_t offset = 0;
  Tally tally;
};

// On a machine with several kinds of core, each kind owes the full evidence.
std::optional<Unknown> observe(std::vector<Subject>& subjects, CpuPair pair,
                               std::int64_t changes_wanted, const Reporter& out) {
  std::vector<Arena> arenas(subjects.size());
  return Duet::run(out, pair, [&](Duet& duet, Side side) {
    std::uint64_t lane = 0;
    for (std::size_t i = 0; i < subjects.size(); ++i) {
      auto& subject = subjects[i];
      void* const cell = &arenas[i].bytes[subject.offset];
      const auto wants_more = [&] {
        arenas[i].round_over = false;
        return subject.tally.tears == 0 && subject.tally.changes < changes_wanted;
      };
      while (duet.again(side, wants_more)) {
        if (side == Side::leader) {
          read_round(subject.access, cell, arenas[i], subject.tally);
        } else {
          write_round(subject.access, cell, arenas[i], lane);
        }
      }
    }
  });
}

const Libatomic& libatomic() {
  static const Libatomic library;
  return library;
}

void store_through_libatomic(void* cell, std::uint64_t lane) {
  libatomic().store(cell, std::bit_cast<Libatomic::Word>(std::array{lane, lane}), __ATOMIC_RELEASE);
}
void load_through_libatomic(const void* cell, std::uint64_t* lanes) {
  const auto word = libatomic().load(cell, __ATOMIC_ACQUIRE);
  std::memcpy(lanes, &word, sizeof word);
}

void store_in_halves(void* cell, std::uint64_t lane) {
  auto* const halves = static_cast<volatile std::uint64_t*>(cell);
  halves[0] = lane;
  halves[1] = lane;
}
void load_in_halves(const void* cell, std::uint64_t* lanes) {
  const auto* const halves = static_cast<const volatile std::uint64_t*>(cell);
  lanes[0] = halves[0];
  lanes[1] = halves[1];
}

void measure(const Machine& machine, const Reporter& out) {
  const auto pairs = machine.contending_pairs();
  if (pairs.empty()) throw CannotMeasure{lasting(one_cpu_reason)};
  constexpr std::size_t across_lines = apart - 8;
  std::vector<Subject> subjects{
      {{}, {16, store_in_halves, load_in_halves}, across_lines}};  // The control.
  if (const auto why = libatomic().obstacle()) {
    out.report("atomic.toolchain_128_tears", unmeasured(*why));
  } else {
    subjects.push_back(
        {"atomic.toolchain_128_tears", {16, store_through_libatomic, load_through_libatomic}});
  }
  for (const auto& access : arch::wide_accesses()) {
    subjects.push_back({fact_id("atomic.aligned_{}_bytes_tear", access.bytes), access});
    if (access.bytes == 16) subjects.push_back({"atomic.across_lines_tears", access, across_lines});
  }

  std::int64_t wanted = 0;
  std::optional<Unknown> obstacle;
  for (const auto& pair : pairs) {
    wanted += out.effort(changes_that_clear);
    if (!obstacle) obstacle = observe(subjects, pair, wanted, out);
  }
  const auto control = subjects.front().tally;
  for (const auto& [id, access, offset, tally] : std::span(subjects).subspan(1)) {
    const Evidence evidence{
        {"changes", tally.changes}, {"tears", tally.tears}, {"control_tears", control.tears}};
    const bool decided = tally.tears > 0 || (control.tears > 0 && tally.changes >= wanted);
    out.report(id, decided ? measured(tally.tears > 0, evidence)
                           : unmeasured(obstacle.value_or(transient(
                                            "the machine was too busy to rule tearing out")),
                                        evidence));
  }
  throw CannotMeasure{lasting("the probe knows no single access of that width on this CPU")};
}

const CpuCheck check("atomic.tearing", measure);

}  // namespace
}  // namespace hwquirk
