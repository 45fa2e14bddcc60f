// Runs one device's checks, decides what a death or a timeout means, and records the results.
#pragma once

#include "probe/runner/attempt.hpp"

namespace hwquirk {

// The id under which data/facts declares what the runner itself observes.
inline constexpr const char* runner_check = "driver.runner";

enum class Isolation {
  process_per_check,
  shared_process,  // Until a check kills it. Loading a driver is too slow to repeat.
};

struct RunPlan {
  DeviceId device;
  std::span<const Job> jobs;
  Isolation isolation = Isolation::process_per_check;
  // A limit of the job that can kill a healthy driver. While there is one, a death proves nothing.
  std::string excuse_for_death;
  // What came of loading the driver, if that failed. It stands for the first job, and none runs.
  std::optional<Attempt> failed_start;
};

// Afterwards the record has every fact that the catalog declares for these checks.
void run_checks(const RunPlan& plan, const Catalog& catalog, const ProbeOptions& options,
                DeviceRecord& record);

Timestamp wall_clock_now();

}  // namespace hwquirk
