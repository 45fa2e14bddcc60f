#include "probe/gpu/discovery.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "probe/runner/progress.hpp"
#include "probe/system/output.hpp"
#include "probe/system/scratch.hpp"
#include "quirks/files.hpp"
#include "quirks/linux/gpu_drivers.hpp"
#include "quirks/text.hpp"

namespace hwquirk::gpu {
namespace {

void load_only(Api api, const std::string& driver) {
  if (driver.empty()) return;
  if (api == Api::vulkan) {
    for (const char* name : {"VK_DRIVER_FILES", "VK_ICD_FILENAMES"})
      setenv(name, driver.c_str(), 1);
    return;
  }
  // The two OpenCL loaders agree only on a folder of .icd files.
  const auto folder = std::filesystem::path(scratch_folder()) / digest(driver);
  std::filesystem::create_directory(folder);
  replace_file(folder / "only.icd",
               (driver.ends_with(".icd") ? read_system_file(driver) : driver) + '\n', 0600);
  setenv("OCL_ICD_VENDORS", folder.c_str(), 1);
  unsetenv("OCL_ICD_FILENAMES");
}

Devices devices_at(Api api, const Place& place) {
  load_only(api, place.only_driver);
  if (!place.target.empty()) {
    Devices one;
    one.push_back(compile_target(api, place.target));
    return one;
  }
  if (api == Api::vulkan) return vulkan_devices();
  if (api == Api::opencl) return opencl_devices();
  return module_devices(api);
}

struct Listing {
  Discovery found;
  std::optional<Attempt> failure;
};

Listing list(Api api, const Place& where, const ProbeOptions& options) {
  const Job job{"identity.device", [&](const Reporter& out) {
                  std::size_t ordinal = 0;
                  for (const auto& device : devices_at(api, where)) {
                    out.report(fact_id("{:06}", ordinal++),
                               measured(device->name(), {{"pci", device->pci_address()}}));
                  }
                }};
  Facts no_facts;
  Steps no_steps;
  show_progress(fmt::format("{}: looking for devices", name_of(api)));
  auto attempt = Worker(builtin_catalog(), options, no_facts).attempt({&job, 1}, no_steps);
  clear_progress();
  if (attempt.rest.transient) attempt = {Outcome::interrupted, attempt.rest};
  if (attempt.outcome != Outcome::completed) {
    return {{},
            Attempt{.outcome = attempt.outcome, .cause = attempt.cause, .death = attempt.death}};
  }
  Discovery found{{}, attempt.rest.reason};
  for (const auto& entry : attempt.facts) {
    found.places.push_back({entry.second.text(), where.only_driver, found.places.size(),
                            where.target, std::nullopt, entry.second.evidence.at("pci").text()});
  }
  return {found};
}

Place broken_driver(Api api, const std::string& file, Attempt failure) {
  const auto name = std::filesystem::path(file).filename().string();
  return {.name = fmt::format("{} driver{}{}", name_of(api), name.empty() ? "" : " ", name),
          .failure = std::move(failure)};
}

}  // namespace

Discovery discover(Api api, const ProbeOptions& options) {
  auto together = list(api, {}, options);
  auto drivers = driver_files(api);
  if (!together.failure && (!together.found.places.empty() || drivers.size() < 2))
    return together.found;

  // One driver's fault can fail the loader for all, so each is now loaded alone.
  if (drivers.empty()) drivers.emplace_back();
  auto& places = together.found.places;
  std::vector<Place> broken;
  for (const auto& driver : drivers) {
    auto [found, failure] = list(api, {.only_driver = driver}, options);
    places.insert(places.end(), found.places.begin(), found.places.end());
    if (together.found.why_none.empty()) together.found.why_none = found.why_none;
    if (!failure) continue;
    if (failure->outcome == Outcome::hung && !together.failure)
      failure->outcome = Outcome::interrupted;
    broken.push_back(broken_driver(api, driver, *failure));
  }
  if (broken.empty() && together.failure && together.failure->outcome == Outcome::crashed) {
    broken.push_back(broken_driver(api, "", *together.failure));
  }
  places.insert(places.end(), broken.begin(), broken.end());
  return together.found;
}

Discovery discover_target(Api api, const std::string& target, const ProbeOptions& options) {
  const auto [found, failure] = list(api, {.target = target}, options);
  if (found.places.empty()) {
    fail("cannot compile for {}: {}", target, failure ? failure->cause.reason : found.why_none);
  }
  return found;
}

std::unique_ptr<Device> open_place(Api api, const Place& place) {
  try {
    auto devices = devices_at(api, place);
    if (place.ordinal < devices.size() &&
        valid_utf8(devices[place.ordinal]->name()) == place.name) {
      return std::move(devices[place.ordinal]);
    }
    throw NoDevice{"the driver now lists other devices"};
  } catch (const NoDevice& none) {
    throw CannotMeasure{transient("the device went away: " + none.why.reason)};
  }
}

}  // namespace hwquirk::gpu
