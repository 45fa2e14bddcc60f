// One run of one check in a child process, and what came of it.
#pragma once

#include <span>

#include "probe/runner/child.hpp"
#include "probe/runner/reporter.hpp"
#include "quirks/manifest.hpp"

namespace hwquirk {

struct Job {
  CheckId id;
  std::function<void(const Reporter&)> run;
  // If the job has no process id to spare for a child, it may run in the caller.
  bool harmless_to_caller = false;
  // What every check of the device needs first. A death or a hang in it ends them all.
  std::function<void()> prepare = nullptr;
};

struct Attempt {
  Outcome outcome = Outcome::completed;
  Unknown cause;  // Of an outcome other than completed.
  Facts facts;
  Unknown rest;  // Why the check left out its other facts, if it said.
  bool prepared = false;
  Death death = Death::none;
  std::string open_step;  // Begun and not ended.
  bool step_is_valid_use = true;
  std::string first_death;  // Over all the attempts at a check.
};

// Runs jobs one after another in one child, and starts another child when that one is gone.
class Worker {
 public:
  Worker(const Catalog& catalog, const ProbeOptions& options, Facts& earlier)
      : catalog_(catalog), options_(options), earlier_(earlier) {}

  // Runs the first job. A new child goes on with the others, for later calls to collect.
  // Adds the steps that finish.
  Attempt attempt(std::span<const Job> jobs, Steps& steps);

 private:
  void serve(std::span<const Job> jobs, Steps steps, int pipe);

  const Catalog& catalog_;
  const ProbeOptions& options_;
  Facts& earlier_;
  std::optional<Child> child_;
};

}  // namespace hwquirk
