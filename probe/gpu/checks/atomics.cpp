// Every operation on every type in every kind of memory: first alone, then under contention.
#include "probe/gpu/analysis/atomics.hpp"

#include <algorithm>

#include "probe/gpu/check.hpp"
#include "probe/gpu/kernels/common.h"
#include "probe/system/spread_threads.hpp"
#include "quirks/linux/affinity.hpp"

namespace hwquirk::gpu {
namespace {

class Contest {
 public:
  Contest(Device& device, const Reporter& out)
      : device_(device),
        out_(out),
        team_size_(safe_team_size(device, out)),
        software_(out.earlier("device.software").value == Value(true)),
        can_overlap_(!software_ || allowed_cpus().size() > 1) {}

  FactRecord run(const AtomicCase& atomic) {
    const auto alone = tally({atomic, 1, team_size_, 1});
    if (!alone.total_right) return measured(false, {{"result", "wrong"}, {"contended", false}});
    AtomicTally sum;
    bool contended = false;
    // A real GPU starts small: a CAS loop in host memory costs the square of its threads.
    for (std::uint32_t teams = software_ ? 32 : 4;;) {
      const auto start = kernel_now();
      const auto one = tally({atomic, teams, team_size_, team_size_});
      const auto took = kernel_now() - start;
      sum.operations += one.operations;
      sum.control_lost += one.control_lost;
      sum.team_switches += one.team_switches;
      sum.total_right = one.total_right && (one.returns_right || !alone.returns_right);
      // One team may run its threads in turn, and then nothing more can contend for its memory.
      const bool shared = atomic.memory == Memory::shared;
      contended = sum.control_lost > 0 && (shared || sum.team_switches >= enough_switches);
      const bool waiting = !contended && !shared && can_overlap_ && waited_ < patience();
      const bool slow = !software_ && took > longest_launch;
      if (!sum.total_right ||
          (!waiting && (slow || sum.operations >= out_.effort(enough_operations))))
        break;
      if (waiting) waited_ += took;
      if (!slow && !contended) teams = std::min(4 * teams, shared ? 64U : ATOMIC_MOST_TEAMS);
    }
    const char* const returns = alone.returns_right ? "right" : "wrong_return";
    return measured(sum.total_right && alone.returns_right,
                    {{"result", sum.total_right ? returns : "wrong"},
                     {"contended", contended},
                     {"operations", sum.operations},
                     {"control_lost", sum.control_lost},
                     {"team_switches", sum.team_switches}});
  }

  [[nodiscard]] bool runs_on_cpus() const { return software_; }
  [[nodiscard]] Unknown why_uncontended() const {
    return can_overlap_ ? transient("no two teams were seen to run at the same time")
                        : lasting("teams cannot overlap on one CPU");
  }

 private:
  static constexpr std::int64_t enough_operations = 16'000;
  static constexpr std::int64_t enough_switches = 100;  // More than preemption alone would give.
  static constexpr Nanos longest_launch = 4ms;

  [[nodiscard]] Nanos patience() const { return out_.options().thorough ? 60s : 6s; }

  AtomicTally tally(const AtomicTrial& trial) {
    auto buffers = trial.buffers();
    device_.run(trial.launch(), buffers);
    return tally_atomics(trial, buffers);
  }

  Device& device_;
  const Reporter& out_;
  std::uint32_t team_size_;
  bool software_;
  bool can_overlap_;
  Nanos waited_{};
};

// The cases with one kind of fault. None can be claimed only while there is no doubt.
struct Suspects {
  std::vector<std::string> names;
  std::optional<Unknown> doubt;

  [[nodiscard]] FactRecord fact() const {
    if (names.empty() && doubt) return unmeasured(*doubt);
    return measured(fmt::to_string(fmt::join(names, " ")));
  }
};

class Summary {
 public:
  void add(const AtomicCase& atomic, const FactRecord& record, const Unknown& uncontended) {
    auto& wrong = atomic.flavour == Flavour::unsafe ? unsafe_wrong_ : wrong_;
    const auto id = "atomic." + atomic.name();
    if (record.evidence_says("result", "wrong")) wrong.names.push_back(id);
    if (record.evidence_says("result", "wrong_return")) wrong_returns_.names.push_back(id);
    if (!record.value) wrong.doubt = wrong_returns_.doubt = record.unknown;
    if (record.evidence_says("contended", false) && atomic.memory != Memory::shared && !wrong.doubt)
      wrong.doubt = uncontended;

    // atomic.add_f32 and its like: offered in global memory, and wrong nowhere.
    if (atomic.flavour == Flavour::unsafe) return;
    const auto [entry, first] =
        overall_.try_emplace(fact_id("atomic.{}", atomic.operation_name()), record);
    if (!first && record.value == Value(false) && !record.evidence_says("result", "not_offered") &&
        entry->second.value != Value(false)) {
      entry->second = measured(false, {{"wrong_in", atomic.name()}});
    }
  }

  [[nodiscard]] std::optional<FactRecord> wrong_so_far() const {
    return wrong_.names.empty() ? std::nullopt : std::optional(wrong_.fact());
  }

  [[nodiscard]] Facts facts() const {
    auto facts = overall_;
    facts["atomic.cas_128"] = facts.at("atomic.add_complex_f64");
    facts["atomic.wrong_operations"] = wrong_.fact();
    facts["atomic.wrong_returns"] = wrong_returns_.fact();
    facts["atomic.wrong_unsafe_operations"] = unsafe_wrong_.fact();
    return facts;
  }

 private:
  Facts overall_;
  Suspects wrong_;
  Suspects wrong_returns_;
  Suspects unsafe_wrong_;
};

bool wide_cas_builds(Device& device, const Reporter& out, const AtomicCase& atomic) {
  if (const auto& links = out.earlier("compiler.cas_128_links"); links.value)
    return links.value == Value(true);
  return attempt_to_compile(out, "building " + atomic.name(), [&] {
           device.build(atomic.kernel());
           return measured(true);
         }).value != Value(false);
}

// Null if there is none. HIP builds several atomics from a CAS that it retries for ever.
const char* hazard_of(const Device& device, const Reporter& out, const AtomicCase& atomic) {
  // Without page migration, managed memory is pinned too.
  if ((atomic.memory == Memory::host || atomic.memory == Memory::managed) && device.is_vega())
    return "atomics in host memory are known to hang this GPU";
  const bool may_retry = device.api() == Api::hip && atomic.op != AtomicOp::cas &&
                         (atomic.type != AtomicType::i32 || atomic.flavour != Flavour::plain);
  const AtomicCase cas{AtomicOp::cas, AtomicType::i32, atomic.memory};
  if (may_retry && out.earlier(fact_id("atomic.{}", cas.name())).value == Value(false))
    return "CAS is wrong in this memory, so this atomic could spin for ever";
  return nullptr;
}

void measure_atomics(Device& device, const Reporter& out) {
  const auto& links = out.earlier("compiler.cas_128_links");
  if (links.value == Value(false)) out.report("atomic.cas_128", links);
  require_loops(out, 64);
  const auto cases = atomic_cases(device.api());
  std::set<Kernel> kernels;
  for (const auto& atomic : cases) {
    if (device.offers(atomic) && atomic.cell_bytes() < 16) kernels.insert(atomic.kernel());
  }
  expect(device, out, {kernels.begin(), kernels.end()});

  std::optional<SpreadThreads> spread;
  Contest contest(device, out);
  if (contest.runs_on_cpus()) spread.emplace();
  Summary summary;
  for (const auto& atomic : cases) {
    auto record = measured(false, {{"result", "not_offered"}});
    if (device.offers(atomic) &&
        (atomic.cell_bytes() < 16 || wide_cas_builds(device, out, atomic))) {
      const auto* const hazard = out.options().hazardous ? nullptr : hazard_of(device, out, atomic);
      record = hazard != nullptr
                   ? unmeasured(lasting(fmt::format("{}: probe with --hazardous", hazard)))
                   : attempt(out, atomic.name(), [&] { return contest.run(atomic); }).record;
    }
    out.report(fact_id("atomic.{}", atomic.name()), record);
    summary.add(atomic, record, contest.why_uncontended());
    // A later hang must not hide it.
    if (const auto wrong = summary.wrong_so_far()) out.report("atomic.wrong_operations", *wrong);
  }
  out.report(summary.facts());
}

const GpuCheck atomics_check("atomic.operations", measure_atomics);

}  // namespace
}  // namespace hwquirk::gpu
