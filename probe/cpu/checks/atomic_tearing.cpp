// Each thread stores equal lanes while the other loads them. One mixed load proves tearing. None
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

// Both threads write a few cells and watch the other's. In each beat a thread stores to its cells
// some times over, and then looks at the other's some times over.
struct Rhythm {
  std::size_t cells;
  int stores;
  int looks;
};

// Which rhythm provokes a tear depends on the machine, by a factor of a thousand: Zen 4's 64-byte
// access needs a burst of stores to one cell, and QEMU many looks. Four cells see changes fastest.
constexpr std::size_t cells_per_side = 4;
constexpr std::array<Rhythm, 6> rhythms{
    {{1, 16, 2}, {1, 1, 8}, {2, 4, 1}, {4, 1, 8}, {4, 4, 1}, {4, 1, 1}}};
constexpr std::size_t beats_per_cell = 256;

struct TearTally {
  std::int64_t changes = 0;
  std::int64_t tears = 0;
};

struct Access {
  FactId id;
  arch::WideAccess access;
  std::size_t offset = 0;
  TearTally tally;
};

struct alignas(apart) WideCell {
  std::array<std::byte, 2 * apart> bytes{};
};

// What one side owns.
struct Station {
  std::array<WideCell, cells_per_side> cells;
  std::uint64_t lane = 0;
  TearTally round;
};

void play_round(const Access& subject, Rhythm rhythm, Station& mine, const Station& theirs) {
  const auto [bytes, store, load] = subject.access;
  const auto offset = subject.offset;
  alignas(64) std::array<std::uint64_t, 8> lanes{};
  const auto used = std::span(lanes).first(static_cast<std::size_t>(bytes) / 8);
  std::array<std::uint64_t, cells_per_side> previous{};
  auto written = mine.lane;
  TearTally tally;
  for (std::size_t beat = 0; beat < beats_per_cell * rhythm.cells; ++beat) {
    for (int turn = 0; turn < rhythm.stores; ++turn) {
      ++written;
      for (std::size_t i = 0; i < rhythm.cells; ++i) store(&mine.cells[i].bytes[offset], written);
    }
    for (int turn = 0; turn < rhythm.looks; ++turn) {
      for (std::size_t i = 0; i < rhythm.cells; ++i) {
        load(&theirs.cells[i].bytes[offset], lanes.data());
        std::uint64_t mixed = 0;
        for (const auto lane : used) mixed |= lane ^ lanes[0];
        tally.tears += mixed != 0 ? 1 : 0;
        tally.changes += std::exchange(previous[i], lanes[0]) != lanes[0] && beat > 0 ? 1 : 0;
      }
    }
  }
  mine.lane = written;
  mine.round = tally;
}

std::optional<Unknown> observe(std::vector<Access>& subjects, CpuPair pair,
                               std::int64_t changes_wanted, const Reporter& out) {
  std::vector<std::array<Station, 2>> stations(subjects.size());
  return Duet::run(out, pair, [&](Duet& duet, Side side) {
    const std::size_t me = side == Side::leader ? 0 : 1;
    for (std::size_t i = 0; i < subjects.size(); ++i) {
      auto& tally = subjects[i].tally;
      const auto wants_more = [&] {
        for (const auto& station : stations[i]) {
          tally.changes += station.round.changes;
          tally.tears += station.round.tears;
        }
        return tally.tears == 0 && tally.changes < changes_wanted;
      };
      for (std::size_t round = 0; duet.again(side, wants_more); ++round) {
        play_round(subjects[i], rhythms.at(round % rhythms.size()), stations[i][me],
                   stations[i][1 - me]);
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

void measure_atomic_tearing(const Machine& machine, const Reporter& out) {
  const auto pairs = machine.contending_pairs();
  if (pairs.empty()) throw CannotMeasure{lasting(one_cpu_reason)};
  constexpr std::size_t across_lines = apart - 8;
  std::vector<Access> subjects{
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
    wanted += out.effort(changes_that_clear);  // Each kind of core owes the full evidence.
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

const CpuCheck atomic_tearing_check("atomic.tearing", measure_atomic_tearing);

}  // namespace
}  // namespace hwquirk
