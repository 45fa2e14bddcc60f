#include <algorithm>

#include "probe/report/findings.hpp"
#include "probe/report/page.hpp"
#include "probe/report/text.hpp"

namespace hwquirk {
namespace {

constexpr std::size_t screen_lines = 24;

// Worst first, but a software GPU's after those of real devices.
std::vector<const VerdictRecord*> findings_by_rank(const ManifestData& manifest) {
  std::multimap<std::pair<bool, Severity>, const VerdictRecord*> ranked;
  for (const auto& [id, device] : manifest.devices) {
    const bool software = is_software(device.facts);
    for (const auto& quirk : quirks_in_state(manifest, device, State::present))
      ranked.emplace(std::pair(software, quirk.text->severity), quirk.record);
  }
  std::vector<const VerdictRecord*> findings;
  for (const auto& entry : ranked) findings.push_back(entry.second);
  return findings;
}

void add_device(Page& page, const ManifestData& manifest, const DeviceId& id,
                const DeviceRecord& device, std::span<const VerdictRecord* const> advised,
                std::size_t most_names) {
  const auto present = quirks_in_state(manifest, device, State::present);
  const auto unknown = quirks_in_state(manifest, device, State::unknown).size();
  page.add("", device_heading(id, device));
  page.add(fmt::format("Quirks: {} present, {} absent, {} unknown", present.size(),
                       device.verdicts.size() - present.size() - unknown, unknown));
  std::vector<std::string> rest;
  for (const auto& quirk : present) {
    if (std::ranges::count(advised, quirk.record) == 0) {
      rest.push_back(quirk.id->text());
      continue;
    }
    page.add(fmt::format("{} ({}, {})", *quirk.id, name_of(quirk.text->severity),
                         name_of(quirk.record->verdict.basis)));
    page.add("  ", quirk.text->summary);
    page.add("  Do: ", quirk.text->workaround);
  }
  const char* const label = rest.size() == present.size() ? "Present: " : "Also: ";
  if (const auto count = rest.size(); count > most_names + 1) {
    rest.resize(most_names);
    rest.push_back(fmt::format("{} more", count - most_names));
  }
  if (!rest.empty()) page.add(label, fmt::to_string(fmt::join(rest, ", ")));
  page.add_blank();
}

}  // namespace

std::string summary_text(const ManifestData& manifest, std::string_view path,
                         bool answers_by_default) {
  const auto findings = findings_by_rank(manifest);
  // Advice gives way to names, but the worst finding always has its own.
  constexpr auto layouts = std::to_array<std::pair<std::size_t, std::size_t>>(
      {{5, 99}, {4, 99}, {3, 99}, {2, 99}, {1, 99}, {1, 5}, {1, 2}});
  Page page;
  for (const auto& [advised, most_names] : layouts) {
    page = {};
    for (const auto& [id, device] : manifest.devices) {
      add_device(page, manifest, id, device,
                 std::span(findings).first(std::min(advised, findings.size())), most_names);
    }
    for (const auto& [api, empty] : manifest.apis_without_devices)
      page.add(fmt::format("No {} device: ", name_of(api)), empty.reason);
    page.add(answers_by_default
                 ? "Details:  hwquirk explain ID, hwquirk report"
                 : "Details:  hwquirk explain ID --manifest FILE, hwquirk report FILE");
    page.add(fmt::format("Manifest: {}", path));
    if (page.lines() < screen_lines) break;
  }
  return page.text();
}

}  // namespace hwquirk
