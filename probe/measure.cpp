#include "probe/measure.hpp"

#include <sys/utsname.h>

#include <algorithm>

#include "probe/cpu/check.hpp"
#include "probe/gpu/schedule.hpp"
#include "probe/gpu/session.hpp"
#include "probe/runner/runner.hpp"
#include "probe/system/scratch.hpp"
#include "quirks/judge.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

constexpr std::string_view identity_area = "identity";

// In the order of their declarations, but identity first. On a GPU the other checks then need to
// know how long a loop and how large a team can be, and what compiles.
std::vector<CheckId> wanted_checks(DeviceId device, const CheckFilter& wanted) {
  std::vector<CheckId> checks;
  for (const auto& declaration : builtin_catalog().declarations()) {
    const auto& id = declaration.check;
    if (declaration.applies_to.contains(device.api) && id != runner_check && wanted(device, id) &&
        std::ranges::find(checks, id) == checks.end()) {
      checks.push_back(id);
    }
  }
  const auto rank = [&](const CheckId& id) {
    if (id.area() == identity_area) return 0;
    if (id == gpu::loop_check) return 1;
    return device.api != Api::cpu && (id == "team.size" || id.area() == "compiler") ? 2 : 3;
  };
  if (device.api != Api::cpu && std::ranges::find(checks, gpu::loop_check) == checks.end() &&
      std::ranges::any_of(checks, [&](const auto& id) { return rank(id) > 1; })) {
    checks.emplace_back(gpu::loop_check);
  }
  std::ranges::stable_sort(checks, {}, rank);
  return checks;
}

void measure_cpu(DeviceRecord& record, const CheckFilter& wanted, const ProbeOptions& options) {
  const auto machine = Machine::discover();
  std::vector<Job> jobs;
  for (const auto& id : wanted_checks({Api::cpu}, wanted)) {
    const auto& check = CpuCheck::named(id);
    jobs.push_back({id, [&](const Reporter& out) { check.run(machine, out); },
                    check.after_effect == AfterEffect::none});
  }
  run_checks({{Api::cpu}, jobs}, builtin_catalog(), options, record);
}

void measure_gpus(ManifestData& manifest, const Subject& subject, const Fingerprint& fingerprint,
                  const CheckFilter& wanted, const ProbeOptions& options) {
  const ScratchFolder scratch;
  const auto found = subject.target.empty()
                         ? gpu::discover(subject.api, options)
                         : gpu::discover_target(subject.api, subject.target, options);
  manifest.apis_without_devices.clear();
  if (found.places.empty())
    manifest.apis_without_devices[subject.api] = {fingerprint, found.why_none};
  // Indices keep their meaning only while the same devices answer.
  const bool same_devices =
      manifest.devices.size() == found.places.size() &&
      std::ranges::equal(manifest.devices, found.places, [](const auto& device, const auto& place) {
        return fact_in(device.second.facts, "device.name").value == Value(valid_utf8(place.name));
      });
  if (!same_devices) manifest.devices.clear();
  std::vector<gpu::Assignment> work;
  for (DeviceId id{subject.api}; const auto& place : found.places) {
    manifest.devices[id].fingerprint = fingerprint;
    if (auto checks = wanted_checks(id, wanted); !checks.empty())
      work.push_back({id, &place, std::move(checks)});
    ++id.index;
  }
  gpu::measure_devices(work, options, manifest);
  for (auto place = found.places.begin(); auto& device : manifest.devices) {
    device.second.facts["device.name"] = measured((place++)->name);
  }
}

}  // namespace

CheckFilter checks_in_areas(const Selector& selector, const std::vector<std::string>& areas) {
  std::set<std::string_view> known;
  for (const auto& declaration : builtin_catalog().declarations()) {
    if (declaration.check != runner_check) known.insert(declaration.check.area());
  }
  for (const auto& area : areas) {
    if (!known.contains(area)) fail("there is no area '{}': use {}", area, fmt::join(known, ", "));
  }
  return [selector, areas](DeviceId device, const CheckId& id) {
    return selector.selects(device) && (areas.empty() || id.area() == identity_area ||
                                        std::ranges::count(areas, id.area()) != 0);
  };
}

void measure(ManifestData& manifest, const Subject& subject, const Fingerprint& fingerprint,
             const CheckFilter& wanted, const ProbeOptions& options) {
  end_children_on_interrupt();
  utsname system{};
  uname(&system);
  manifest.host = system.nodename;
  manifest.probe_version = HWQUIRK_VERSION;
  manifest.catalog = builtin_catalog();
  if (subject.api == Api::cpu) {
    auto& record = manifest.devices[{Api::cpu}];
    record.fingerprint = fingerprint;
    measure_cpu(record, wanted, options);
  } else {
    measure_gpus(manifest, subject, fingerprint, wanted, options);
  }
  judge(manifest, builtin_database());
}

}  // namespace hwquirk
