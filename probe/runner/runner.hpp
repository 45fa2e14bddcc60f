// Runs one device's checks in forked children, under deadlines, and records what came of each.
#pragma once

#include <functional>
#include <span>

#include "probe/runner/reporter.hpp"
#include "quirks/manifest.hpp"

namespace hwquirk {

// The id under which data/facts declares what the runner itself observes.
inline constexpr const char* runner_check = "driver.runner";

struct Job {
  CheckId id;
  std::function<void(const Reporter&)> run;
  // If the job has no process id to spare for a child, it may run in the caller.
  bool harmless_to_caller = false;
};

enum class Isolation {
  process_per_check,
  shared_process,  // Until a check kills it. Loading a driver is too slow to repeat.
};

struct RunPlan {
  DeviceId device;
  std::span<const Job> jobs;
  Isolation isolation = Isolation::process_per_check;
};

// Afterwards the record has every fact that the catalog declares for these checks.
void run_checks(const RunPlan& plan, const Catalog& catalog, const ProbeOptions& options,
                DeviceRecord& record);

Timestamp wall_clock_now();

}  // namespace hwquirk
