#include "probe/runner/runner.hpp"

#include <sys/wait.h>

#include <algorithm>
#include <system_error>

#include "probe/runner/child.hpp"
#include "probe/runner/progress.hpp"
#include "probe/system/output.hpp"
#include "probe/system/scheduling.hpp"
#include "probe/system/trap.hpp"
#include "quirks/manifest_json.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

// The child sends each fact as a line, and an empty line after each check. A fact with no id
// gives the reason for all that the check leaves out.
const FactId everything_else;

// Healthy checks can outlast a shorter deadline, so missing it is no sign of a hang.
constexpr Nanos shortest_telling_timeout = 1s;

struct Attempt {
  Outcome outcome = Outcome::completed;
  Facts facts;
  Unknown cause;  // Of an outcome other than completed.
};

void run_job(const Job& job, const ProbeOptions& options, const Facts& earlier,
             const Reporter::Sink& sink) {
  try {
    job.run(Reporter(options, earlier, sink));
  } catch (const CannotMeasure& stop) {
    sink(everything_else, unmeasured(stop.why));
  } catch (const std::bad_alloc&) {
    sink(everything_else, unmeasured(transient("the check ran out of memory")));
  } catch (const std::exception& error) {
    sink(everything_else, unmeasured(transient(fmt::format("the check failed: {}", error.what()))));
  }
}

void serve(std::span<const Job> jobs, const ProbeOptions& options, Facts& earlier, int pipe) {
  for (const auto& job : jobs) {
    run_job(job, options, earlier, [&](const FactId& id, const FactRecord& fact) {
      write_all(pipe, fact_to_line(id, fact));
      earlier[id] = fact;
    });
    write_all(pipe, "\n");
  }
}

void explain_death(Attempt& attempt, const CheckId& check, int status) {
  const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  // These come from outside: the out-of-memory killer, a user, a CPU time limit.
  if (signal == SIGKILL || signal == SIGTERM || signal == SIGINT || signal == SIGXCPU) {
    attempt.outcome = Outcome::interrupted;
    attempt.cause = transient(fmt::format("check {} was killed by {}", check, signal_name(signal)));
  } else if (signal == SIGSYS) {
    attempt.facts[everything_else] =
        unmeasured(lasting(fmt::format("a seccomp filter killed check {}", check)));
  } else {
    attempt.outcome = Outcome::crashed;
    attempt.cause = lasting(
        signal != 0 ? fmt::format("check {} died of {}", check, signal_name(signal))
                    : fmt::format("check {} exited with status {}", check, WEXITSTATUS(status)));
  }
}

void explain_timeout(Attempt& attempt, const CheckId& check, Nanos timeout,
                     const ProcessUsage& before, const ProcessUsage& after) {
  const bool starved = after.on_cpu - before.on_cpu < timeout / 3 &&
                       (after.wants_cpu || after.queued - before.queued > timeout / 4);
  attempt.outcome =
      starved || timeout < shortest_telling_timeout ? Outcome::interrupted : Outcome::hung;
  attempt.cause = transient(fmt::format("check {} did not finish in {:g} s{}", check,
                                        std::chrono::duration<double>(timeout).count(),
                                        starved ? ", and was short of CPU time" : ""));
}

class Runner {
 public:
  Runner(const RunPlan& plan, const Catalog& catalog, const ProbeOptions& options,
         DeviceRecord& record)
      : plan_(plan), catalog_(catalog), options_(options), record_(record) {}

  void run() {
    for (std::size_t index = 0; index < plan_.jobs.size(); ++index) {
      const auto& check = plan_.jobs[index].id;
      show_progress(
          fmt::format("{} [{}/{}] {}", plan_.device.text(), index + 1, plan_.jobs.size(), check));
      const auto start = kernel_now();
      auto attempt = attempt_job(index);
      if (attempt.outcome == Outcome::hung) attempt = attempt_job(index);  // Once proves nothing.
      store(check, std::move(attempt), kernel_now() - start);
    }
    child_.reset();
    clear_progress();
    summarise(Outcome::crashed, "driver.crashed_checks");
    summarise(Outcome::hung, "driver.hung_checks");
  }

 private:
  Attempt attempt_job(std::size_t index) {
    const auto& job = plan_.jobs[index];
    const bool shared = plan_.isolation == Isolation::shared_process;
    ProcessUsage before;
    try {
      if (child_) {
        before = usage_of(child_->pid());
      } else {
        const auto jobs = plan_.jobs.subspan(index, shared ? std::dynamic_extent : 1);
        child_.emplace([&](int pipe) { serve(jobs, options_, record_.facts, pipe); });
      }
    } catch (const std::system_error& error) {
      return attempt_without_child(job, error);
    }
    Attempt attempt;
    const auto deadline = kernel_now() + options_.timeout;
    auto line = child_->read_line(deadline);
    for (; line && !line->empty(); line = child_->read_line(deadline)) {
      auto [id, fact] = fact_from_line(*line);
      attempt.facts[id] = std::move(fact);
    }
    if (!line && !has_every_fact(job.id, attempt)) {
      if (child_->ended()) {
        explain_death(attempt, job.id, child_->stop());
      } else {
        explain_timeout(attempt, job.id, options_.timeout, before, usage_of(child_->pid()));
      }
    }
    if (!line || !shared) child_.reset();
    return attempt;
  }

  Attempt attempt_without_child(const Job& job, const std::system_error& error) {
    Attempt attempt;
    if (job.harmless_to_caller) {
      run_job(job, options_, record_.facts,
              [&](const FactId& id, const FactRecord& fact) { attempt.facts[id] = fact; });
    } else {
      attempt.outcome = Outcome::interrupted;
      attempt.cause = transient(fmt::format("a process cannot start: {}", error.what()));
    }
    return attempt;
  }

  [[nodiscard]] bool has_every_fact(const CheckId& check, const Attempt& attempt) const {
    return std::ranges::all_of(catalog_.facts_of(check, plan_.device.api),
                               [&](const FactId& id) { return attempt.facts.contains(id); });
  }

  void store(const CheckId& check, Attempt attempt, Nanos duration) {
    auto rest = unmeasured(attempt.cause);
    if (auto given = attempt.facts.extract(everything_else)) rest = std::move(given.mapped());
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
    if (!attempt.facts.empty()) {
      fail("check {} reported {}, which it does not declare", check, attempt.facts.begin()->first);
    }
    auto& entry = record_.checks[check];
    entry = {attempt.outcome, std::chrono::ceil<std::chrono::microseconds>(duration),
             wall_clock_now(), unsettled ? entry.unsettled_runs + 1 : 0, attempt.cause.reason};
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
    for (const auto& [check, entry] : record_.checks) {
      if (entry.outcome == Outcome::interrupted) doubt = transient(entry.cause);
      if (entry.outcome != outcome) continue;
      names.emplace_back(check.text());
      causes.emplace(check.text(), entry.cause);
    }
    record_.facts[id] = names.empty() && doubt
                            ? unmeasured(*doubt)
                            : measured(fmt::format("{}", fmt::join(names, " ")), std::move(causes));
  }

  const RunPlan& plan_;
  const Catalog& catalog_;
  const ProbeOptions& options_;
  DeviceRecord& record_;
  std::optional<Child> child_;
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
