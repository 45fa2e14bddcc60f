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

// Both threads write a few cells and watch the other's. Under QEMU this shape tears several times
// as often for each change as one writer and one reader do, and it sees changes twice as fast.
constexpr std::size_t cells_per_side = 4;
constexpr int looks_per_store = 8;
constexpr int stores_per_round = 1024;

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

void play_round(const Access& subject, Station& mine, const Station& theirs) {
  alignas(64) std::array<std::uint64_t, 8> lanes{};
  const auto used = std::span(lanes).first(static_cast<std::size_t>(subject.access.bytes) / 8);
  std::array<std::uint64_t, cells_per_side> previous{};
  TearTally tally;
  for (int store = 0; store < stores_per_round; ++store) {
    ++mine.lane;
    for (auto& cell : mine.cells) subject.access.store(&cell.bytes[subject.offset], mine.lane);
    for (int look = 0; look < looks_per_store; ++look) {
      for (std::size_t i = 0; i < cells_per_side; ++i) {
        subject.access.load(&theirs.cells[i].bytes[subject.offset], lanes.data());
        tally.changes += std::exchange(previous[i], lanes[0]) != lanes[0] && store > 0 ? 1 : 0;
        tally.tears +=
            std::ranges::all_of(used, [&](auto lane) { return lane == lanes[0]; }) ? 0 : 1;
      }
    }
  }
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
      while (duet.again(side, wants_more))
        play_round(subjects[i], stations[i][me], stations[i][1 - me]);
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
