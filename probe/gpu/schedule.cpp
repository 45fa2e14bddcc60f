#include "probe/gpu/schedule.hpp"

#include <algorithm>
#include <list>
#include <system_error>

#include "probe/gpu/session.hpp"
#include "probe/runner/progress.hpp"
#include "probe/system/output.hpp"
#include "quirks/linux/affinity.hpp"
#include "quirks/manifest_json.hpp"
#include "quirks/text.hpp"

namespace hwquirk::gpu {
namespace {

// Each device gets a runner of its own, which sends back its record. Returns those that did not.
std::vector<const Assignment*> measure_together(std::span<const Assignment* const> batch,
                                                const ProbeOptions& options,
                                                ManifestData& manifest) {
  std::list<Child> runners;
  try {
    for (const auto* one : batch) {
      runners.emplace_back([&](int pipe) {
        ManifestData result{.catalog = manifest.catalog};
        auto& record = result.devices[one->id] = manifest.devices.at(one->id);
        record.verdicts.clear();
        measure_device(one->id, *one->place, one->checks, options, record);
        auto line = to_json(result);
        std::erase(line, '\n');
        write_all(pipe, line + '\n');
      });
    }
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): the rest run in turn.
  }
  std::vector<const Assignment*> left;
  for (const auto* one : batch) {
    show_progress(fmt::format("{}, of {} at once", one->id.text(), batch.size()));
    const auto line = runners.empty() ? std::nullopt : runners.front().read_line(Nanos::max());
    if (!runners.empty()) runners.pop_front();
    if (line) {
      manifest.devices[one->id] = parse_manifest(*line, one->id.text()).devices.at(one->id);
    } else {
      left.push_back(one);
    }
  }
  clear_progress();
  return left;
}

}  // namespace

void measure_devices(std::span<const Assignment> work, const ProbeOptions& options,
                     ManifestData& manifest) {
  std::vector<const Assignment*> apart;
  std::vector<const Assignment*> in_turn;
  std::set<std::string> cards;
  for (const auto& one : work) {
    const auto& address = one.place->pci_address;
    (!address.empty() && cards.insert(address).second ? apart : in_turn).push_back(&one);
  }
  const auto width = std::max<std::size_t>(allowed_cpus().size(), 1);
  for (std::span rest(apart); !rest.empty(); rest = rest.subspan(std::min(width, rest.size()))) {
    const auto batch = rest.first(std::min(width, rest.size()));
    const auto left =
        batch.size() > 1 ? measure_together(batch, options, manifest) : std::vector{batch.front()};
    in_turn.insert(in_turn.end(), left.begin(), left.end());
  }
  for (const auto* one : in_turn)
    measure_device(one->id, *one->place, one->checks, options, manifest.devices.at(one->id));
}

}  // namespace hwquirk::gpu
