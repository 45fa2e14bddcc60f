#include "probe/runner/runner.hpp"

#include <algorithm>

#include "probe/runner/progress.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

constexpr int most_attempts_at_a_check = 64;
constexpr int most_device_losses = 6;  // Each can reset a GPU that others are using.

class Runner {
 public:
  Runner(const RunPlan& plan, const Catalog& catalog, const ProbeOptions& options,
         DeviceRecord& record)
      : plan_(plan), catalog_(catalog), record_(record), worker_(catalog, options, record.facts) {}

  void run() {
    for (std::size_t index = 0; index < plan_.jobs.size(); ++index) {
      const auto& check = plan_.jobs[index].id;
      show_progress(
          fmt::format("{} [{}/{}] {}", plan_.device.text(), index + 1, plan_.jobs.size(), check));
      const auto start = kernel_now();
      auto result = given_up_ ? Attempt{Outcome::interrupted, *given_up_} : settle(index);
      store(check, std::move(result), kernel_now() - start);
    }
    clear_progress();
    summarise(Outcome::crashed, "driver.crashed_checks");
    summarise(Outcome::hung, "driver.hung_checks");
  }

 private:
  Attempt attempt(std::size_t index, Steps& steps) {
    const bool shared = plan_.isolation == Isolation::shared_process;
    auto result =
        plan_.failed_start
            ? *plan_.failed_start
            : worker_.attempt(plan_.jobs.subspan(index, shared ? std::dynamic_extent : 1), steps);
    const auto declared = catalog_.facts_of(plan_.jobs[index].id, plan_.device.api);
    if (!shared &&
        std::ranges::all_of(declared, [&](const auto& id) { return result.facts.contains(id); })) {
      // It reported its own end, as the OpenMP check does.
      return {.facts = std::move(result.facts)};
    }
    if (result.death == Death::process && !plan_.excuse_for_death.empty()) {
      result.outcome = Outcome::interrupted;
      result.cause =
          transient(fmt::format("{}, perhaps of {}", result.cause.reason, plan_.excuse_for_death));
    }
    return result;
  }

  // A hang that only one check shows spares the others.
  bool again_after_timeout(const Attempt& last, int timeouts_in_check) {
    const bool again = ++missed_deadlines_ == 1 && !plan_.failed_start;  // Once proves nothing.
    if (!again && (!last.prepared || timeouts_in_check == 1)) give_up(last.cause);
    return again;
  }

  bool again_after_death(const Attempt& last, Steps& steps) {
    if (!last.prepared || device_losses_ >= most_device_losses) give_up(last.cause);
    steps[last.open_step] = {unmeasured(last.cause), last.death};
    return !given_up_ && !last.open_step.empty();
  }

  void give_up(const Unknown& cause) {
    if (plan_.isolation == Isolation::shared_process)
      given_up_ = {"the device was given up: " + cause.reason, cause.transient};
  }

  // Runs a check again after each step that kills it, after a first timeout and a first lost
  // device.
  Attempt settle(std::size_t index) {
    if (plan_.isolation == Isolation::process_per_check) missed_deadlines_ = 0;
    Steps steps;
    Facts facts;
    std::optional<Unknown> first_death;
    std::optional<Unknown> unconfirmed_loss;
    Attempt last;
    bool again = true;
    for (int attempts = 0, timeouts = 0; again && attempts < most_attempts_at_a_check; ++attempts) {
      last = attempt(index, steps);
      for (const auto& [id, fact] : last.facts) facts[id] = fact;
      again = false;
      if (last.outcome == Outcome::hung) {
        again = again_after_timeout(last, ++timeouts);
      } else if (last.outcome == Outcome::interrupted) {
        if (!last.prepared) give_up(last.cause);
      } else if (last.death == Death::device && ++device_losses_ == 1) {
        unconfirmed_loss =
            transient(last.cause.reason + ", but only once");  // Another job can cause it.
        again = true;
      } else if (last.outcome == Outcome::crashed) {
        if (!first_death && (last.open_step.empty() || last.step_is_valid_use))
          first_death = last.cause;
        again = again_after_death(last, steps);
      }
    }
    last.facts = std::move(facts);
    if (last.rest.reason.empty()) last.rest = last.cause;
    if (first_death) last.first_death = first_death->reason;
    if (last.outcome != Outcome::hung && (first_death || unconfirmed_loss)) {
      last.outcome = first_death ? Outcome::crashed : Outcome::interrupted;
      last.cause = first_death ? *first_death : *unconfirmed_loss;
    }
    return last;
  }

  void store(const CheckId& check, Attempt attempt, Nanos duration) {
    const auto rest = unmeasured(attempt.rest.reason.empty() ? attempt.cause : attempt.rest);
    bool unsettled = attempt.cause.transient;
    for (const auto& id : catalog_.facts_of(check, plan_.device.api)) {
      auto given = attempt.facts.extract(id);
      if (!given && rest.unknown.reason.empty()) fail("check {} did not report {}", check, id);
      const auto& fresh = given ? given.mapped() : rest;
      auto& fact = record_.facts[id];
      // A run that load spoiled does not undo what an earlier one found on the same machine.
      if (fresh.value || !fresh.unknown.transient || !fact.value) fact = fresh;
      if (fact.value && !fact.value->fits(catalog_.find(id)->type)) {
        fail("check {} reported {} with the wrong type", check, id);
      }
      unsettled |= !fact.value && fact.unknown.transient;
    }
    // A check that several APIs share may report what only some of them declare.
    for (const auto& entry : attempt.facts) {
      const auto* declaration = catalog_.find(entry.first);
      if (declaration == nullptr || declaration->check != check) {
        fail("check {} reported {}, which it does not declare", check, entry.first);
      }
    }
    auto& entry = record_.checks[check];
    entry = {attempt.outcome,      std::chrono::ceil<std::chrono::microseconds>(duration),
             wall_clock_now(),     unsettled ? entry.unsettled_runs + 1 : 0,
             attempt.cause.reason, attempt.outcome == Outcome::hung ? attempt.first_death : ""};
  }

  void summarise(Outcome outcome, const FactId& id) {
    std::vector<std::string_view> names;
    Evidence causes;
    std::optional<Unknown> doubt;
    for (const auto& declaration : catalog_.declarations()) {
      if (declaration.applies_to.contains(plan_.device.api) && declaration.check != runner_check &&
          !record_.checks.contains(declaration.check))
        doubt = lasting("the probe ran only some of the checks");
    }
    if (const auto runs = record_.facts.find("kernel.runs");
        runs != record_.facts.end() && !runs->second.value)
      doubt = runs->second.unknown;
    for (const auto& [check, entry] : record_.checks) {
      if (entry.outcome == Outcome::interrupted) doubt = {entry.cause, entry.unsettled_runs != 0};
      const bool died_first = outcome == Outcome::crashed && !entry.earlier_death.empty();
      if (entry.outcome != outcome && !died_first) continue;
      names.emplace_back(check.text());
      causes.emplace(check.text(), died_first ? entry.earlier_death : entry.cause);
    }
    record_.facts[id] = names.empty() && doubt
                            ? unmeasured(*doubt)
                            : measured(fmt::to_string(fmt::join(names, " ")), std::move(causes));
  }

  const RunPlan& plan_;
  const Catalog& catalog_;
  DeviceRecord& record_;
  Worker worker_;
  int missed_deadlines_ = 0;
  int device_losses_ = 0;
  std::optional<Unknown> given_up_;
};

}  // namespace

void run_checks(const RunPlan& plan, const Catalog& catalog, const ProbeOptions& options,
                DeviceRecord& record) {
  Runner(plan, catalog, options, record).run();
}

Timestamp wall_clock_now() {
  return Timestamp(std::chrono::floor<std::chrono::seconds>(kernel_now(CLOCK_REALTIME)));
}

}  // namespace hwquirk
