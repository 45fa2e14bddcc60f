#include <algorithm>

#include <fmt/chrono.h>

#include "probe/report/page.hpp"
#include "probe/report/text.hpp"

namespace hwquirk {
namespace {

void add_section(Page& page, std::string_view title, std::size_t count) {
  page.add_blank();
  page.add(fmt::format("== {} ({}) ==", title, count));
}

void add_finding(Page& page, const QuirkOnDevice& quirk, const DeviceRecord& device) {
  page.add_blank();
  page.add(fmt::format("{} ({})", *quirk.id, name_of(quirk.text->severity)));
  page.add("  ", quirk.text->summary);
  add_verdict(page, *quirk.record, device);
  add_advice(page, *quirk.text);
}

void add_device(Page& page, const ManifestData& manifest, const DeviceRecord& device) {
  const auto present = quirks_in_state(manifest, device, State::present);
  add_section(page, "Present", present.size());
  for (const auto& quirk : present) add_finding(page, quirk, device);

  const auto unknown = quirks_in_state(manifest, device, State::unknown);
  add_section(page, "Unknown", unknown.size());
  for (const auto& quirk : unknown) page.add(quirk.id->text() + ": ", quirk.record->verdict.reason);

  const auto absent = quirks_in_state(manifest, device, State::absent);
  add_section(page, "Absent", absent.size());
  std::set<std::string_view> names;
  for (const auto& quirk : absent) names.insert(quirk.id->text());
  page.add("", fmt::format("{}", fmt::join(names, ", ")));
  for (const auto& quirk : absent) {
    if (quirk.record->contradicts_identity) add_finding(page, quirk, device);
  }

  add_section(page, "Facts", device.facts.size());
  for (const auto& [id, fact] : device.facts) add_fact(page, "", id, fact);
}

}  // namespace

std::string report_text(const ManifestData& manifest, const Selector& selector) {
  Page page;
  for (const auto& [id, device] : manifest.devices) {
    if (!selector.selects(id)) continue;
    if (page.lines() != 0) page.add_blank();
    Timestamp newest;
    for (const auto& check : device.checks) newest = std::max(newest, check.second.measured_at);
    page.add("", device_heading(id, device));
    page.add("",
             fmt::format("Measured on {} at {:%F %T} UTC by hwquirk {}", manifest.host,
                         fmt::gmtime(static_cast<std::time_t>(newest.time_since_epoch().count())),
                         manifest.probe_version));
    add_device(page, manifest, device);
  }
  if (page.lines() != 0 && !manifest.apis_without_devices.empty()) page.add_blank();
  add_apis_without_devices(page, manifest, selector);
  if (page.lines() == 0) page.add(fmt::format("No device matches '{}'.", selector.text()));
  return page.text();
}

}  // namespace hwquirk
