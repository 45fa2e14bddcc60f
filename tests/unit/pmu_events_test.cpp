#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "probe/cpu/arch.hpp"
#include "probe/pmu/encodings.hpp"
#include "tests/unit/file_tree.hpp"
#include "tests/unit/support.hpp"

namespace hwquirk {
namespace {

#ifdef __x86_64__  // libpfm4 has only its own architecture's tables; the Arm machine checks Arm's.
TEST_CASE("the table's codes are libpfm4's, wherever it knows the CPU") {
  setenv("LIBPFM_ENCODE_INACTIVE", "1", 1);
  int compared = 0;
  for (const auto& entry : event_table().entries) {
    for (const auto& pmu : entry.libpfm4_pmus) {
      for (const auto& code : entry.codes) {
        INFO(pmu);
        for (const auto& encoding : libpfm4_encodings(code.first, pmu)) {
          CHECK(encoding.code == code.second);
          ++compared;
        }
      }
    }
  }
  CHECK(compared >= 18);  // An older libpfm4 lacks the newest few.
}
#endif

TEST_CASE("the table tells a hybrid's cores apart, and covers every Zen") {
  const auto code = [](const ProcessorNames& names, std::int64_t family, const char* kind) {
    const auto* entry = event_table().entry_for(names, family, kind);
    return entry != nullptr ? entry->codes.at(Event::conditional_branches) : 0;
  };
  CHECK(code({"Intel", "alder_lake"}, 6, "core") == 0x11c4);
  CHECK(code({"Intel", "alder_lake"}, 6, "atom") == 0x7ec4);
  CHECK(code({"AMD", ""}, 0x1b, "all") == 0xd1);
  CHECK(code({"AMD", ""}, 0x15, "all") == 0);
  CHECK(code({"Intel", ""}, 19, "all") == 0);
}

TEST_CASE("each kind of core gets its own PMU, for raw and generic events alike") {
  const FileTree sysfs({{"cpu_core/cpus", "0-1"},
                        {"cpu_core/type", "4"},
                        {"cpu_atom/cpus", "2-3"},
                        {"cpu_atom/type", "10"},
                        {"cpu_atom/events/instructions", "event=0x1c0,umask=0x02,edge"},
                        {"cpu_atom/format/event", "config:0-7,32-35"},
                        {"cpu_atom/format/umask", "config:8-15"},
                        {"cpu_atom/format/edge", "config:18"},
                        {"uncore/cpumask", "0"},
                        {"uncore/type", "20"}});
  Machine machine;
  machine.identity.kinds = {{"atom", {Cpu{2}, Cpu{3}}}, {"core", {Cpu{0}}}};
  const auto kinds = core_kinds(machine, sysfs.root());
  REQUIRE(kinds.size() == 2);
  CHECK(kinds[1].raw_type == 4);
  const auto encodings = encodings_of(Event::instructions, kinds[0]);
  REQUIRE(encodings.size() == 2);
  CHECK(encodings[0].type == 10);
  CHECK(encodings[0].code == 0x1000402c0);
  CHECK(encodings[1].code == (std::uint64_t{10} << 32 | PERF_COUNT_HW_INSTRUCTIONS));
}

TEST_CASE("a hybrid reports its worst core, and shows each") {
  const auto worst = worst_of_kinds(
      {{"atom", {{"pmu.replay_skid_max", measured(80)}, {"pmu.counters", measured(6)}}},
       {"core", {{"pmu.replay_skid_max", measured(30)}, {"pmu.counters", measured(8)}}}});
  CHECK(worst.at("pmu.replay_skid_max") == measured(80, {{"on_atom", 80}, {"on_core", 30}}));
  CHECK(worst.at("pmu.counters").text() == "6");
}

TEST_CASE("an event that is silent on one kind of core is silent") {
  const auto state = [](const char* first, const char* second) {
    return worst_of_kinds({{"atom", {{"pmu.cycles_state", measured(first)}}},
                           {"core", {{"pmu.cycles_state", measured(second)}}}})
        .at("pmu.cycles_state")
        .text();
  };
  CHECK(state("usable", "silent_zero") == "silent_zero");
  CHECK(state("silent_zero", "usable") == "silent_zero");
  CHECK(state("usable", "usable") == "usable");
}

TEST_CASE("replay falls back to instructions only where its own event is known not to count") {
  const TableEntry entry;
  const CoreKind listed{.table = &entry};
  const std::map<Event, perf_event_attr> instructions{{Event::instructions, {}}};
  CHECK(replay_event(listed, instructions) == Event::instructions);
  CHECK_FALSE(replay_event(listed, {}).has_value());
  auto all = instructions;
  all.insert({{Event::branches, {}}, {Event::conditional_branches, {}}});
#if defined(__x86_64__)
  CHECK(replay_event({}, all) == Event::conditional_branches);
  CHECK_FALSE(replay_event({}, instructions).has_value());
#elif defined(__aarch64__)
  CHECK(replay_event({}, all) == Event::branches);
#endif
}

// Single-stepping counts instructions on any host, PMU or not.
long steps_through(void (*loop)(std::uint64_t), std::uint64_t turns) {
  const pid_t child = fork();
  if (child == 0) {
    if (ptrace(PTRACE_TRACEME, 0, nullptr, nullptr) == 0) kill(getpid(), SIGSTOP);
    loop(turns);
    _exit(0);
  }
  long steps = 0;
  for (int status = 0; waitpid(child, &status, 0) == child && WIFSTOPPED(status); ++steps) {
    ptrace(PTRACE_SINGLESTEP, child, nullptr, nullptr);
  }
  return steps;
}

TEST_CASE("the assembly loops have the instructions that they claim") {
  const auto loops = arch::counted_loops();
  if (loops.plain == nullptr || steps_through(loops.plain, 1) == 0) {
    MESSAGE("skipped: this architecture has no loops, or ptrace is not allowed");
    return;
  }
  CHECK(steps_through(loops.plain, 101) - steps_through(loops.plain, 1) ==
        100 * arch::CountedLoops::plain_instructions);
  CHECK(steps_through(loops.system_call, 101) - steps_through(loops.system_call, 1) ==
        100 * arch::CountedLoops::system_call_instructions);
}

}  // namespace
}  // namespace hwquirk
