#include "probe/measure.hpp"

#include <sys/utsname.h>

#include <algorithm>

#include "probe/cpu/check.hpp"
#include "probe/runner/child.hpp"
#include "probe/runner/runner.hpp"
#include "quirks/judge.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

constexpr std::string_view identity_area = "identity";

void measure_cpu(DeviceRecord& record, const CheckFilter& wanted, const ProbeOptions& options) {
  const auto machine = Machine::discover();
  std::vector<Job> jobs;
  for (const auto& id : declared_checks(Api::cpu)) {
    if (!wanted(id)) continue;
    const auto& check = CpuCheck::named(id);
    jobs.push_back({id, [&](const Reporter& out) { check.run(machine, out); },
                    check.after_effect == AfterEffect::none});
  }
  run_checks({{Api::cpu}, jobs}, builtin_catalog(), options, record);
}

}  // namespace

std::vector<CheckId> declared_checks(Api api) {
  std::vector<CheckId> checks;
  for (const auto& declaration : builtin_catalog().declarations()) {
    if (declaration.applies_to.contains(api) && declaration.check != runner_check &&
        std::ranges::find(checks, declaration.check) == checks.end()) {
      checks.push_back(declaration.check);
    }
  }
  std::stable_partition(checks.begin(), checks.end(),
                        [](const CheckId& id) { return id.area() == identity_area; });
  return checks;
}

CheckFilter checks_in_areas(const std::vector<std::string>& areas) {
  std::set<std::string_view> known;
  for (const auto& declaration : builtin_catalog().declarations()) {
    if (declaration.check != runner_check) known.insert(declaration.check.area());
  }
  for (const auto& area : areas) {
    if (!known.contains(area)) fail("there is no area '{}': use {}", area, fmt::join(known, ", "));
  }
  return [areas](const CheckId& id) {
    return areas.empty() || id.area() == identity_area || std::ranges::count(areas, id.area()) != 0;
  };
}

void measure(ManifestData& manifest, Api api, const Fingerprint& fingerprint,
             const CheckFilter& wanted, const ProbeOptions& options) {
  end_children_on_interrupt();
  utsname system{};
  uname(&system);
  manifest.host = system.nodename;
  manifest.probe_version = HWQUIRK_VERSION;
  manifest.catalog = builtin_catalog();
  auto& record = manifest.devices[{api}];
  record.fingerprint = fingerprint;
  measure_cpu(record, wanted, options);
  judge(manifest, builtin_database());
}

}  // namespace hwquirk
