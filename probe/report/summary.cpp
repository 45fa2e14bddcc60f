#include "probe/report/page.hpp"
#include "probe/report/text.hpp"

namespace hwquirk {
namespace {

constexpr std::size_t screen_lines = 24;

void add_device(Page& page, const ManifestData& manifest, const DeviceId& id,
                const DeviceRecord& device, std::size_t in_full) {
  const auto present = quirks_in_state(manifest, device, State::present);
  const auto unknown = quirks_in_state(manifest, device, State::unknown).size();
  page.add("", device_heading(id, device));
  page.add(fmt::format("Quirks: {} present, {} absent, {} unknown", present.size(),
                       device.verdicts.size() - present.size() - unknown, unknown));
  std::vector<std::string_view> rest;
  for (std::size_t i = 0; i < present.size(); ++i) {
    const auto& quirk = present[i];
    if (i >= in_full) {
      rest.emplace_back(quirk.id->text());
      continue;
    }
    page.add_blank();
    page.add(fmt::format("{} ({}, {})", *quirk.id, name_of(quirk.text->severity),
                         name_of(quirk.record->verdict.basis)));
    page.add("  ", quirk.text->summary);
    page.add("  Do: ", quirk.text->workaround);
  }
  if (!rest.empty()) {
    page.add_blank();
    page.add(in_full == 0 ? "Present: " : "Also: ", fmt::format("{}", fmt::join(rest, ", ")));
  }
  page.add_blank();
}

}  // namespace

std::string summary_text(const ManifestData& manifest, std::string_view path) {
  // The worst quirks get their advice, as many as fit; the rest are named.
  for (std::size_t in_full = screen_lines / 4;; --in_full) {
    Page page;
    for (const auto& [id, device] : manifest.devices)
      add_device(page, manifest, id, device, in_full);
    add_apis_without_devices(page, manifest);
    page.add("Details:  hwquirk explain ID, hwquirk report");
    page.add(fmt::format("Manifest: {}", path));
    if (page.lines() < screen_lines || in_full == 0) return page.text();
  }
}

}  // namespace hwquirk
