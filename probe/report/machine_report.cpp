#include <algorithm>

#include <fmt/chrono.h>

#include "probe/report/findings.hpp"
#include "probe/report/reports.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

void add_section(Document& report, std::string_view title, std::size_t count) {
  report.emplace_back(Heading{3, fmt::format("{} ({})", title, count)});
}

void add_finding(Document& report, const QuirkOnDevice& quirk, const DeviceRecord& device) {
  report.emplace_back(Heading{4, fmt::format("{} ({})", *quirk.id, name_of(quirk.text->severity))});
  report.emplace_back(Paragraph{quirk.text->summary});
  Table fields{Table::Kind::fields};
  add_verdict_fields(fields, *quirk.record, device.facts);
  add_advice_fields(fields, *quirk.text);
  report.emplace_back(std::move(fields));
}

std::string way_to_know(const Verdict& verdict, const QuirkId& id, const Facts& facts) {
  static constexpr auto ways = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"did not cover", "Probe again, without --only."},
       {"only some of the checks", "Probe again, without --only."},
       {"one CPU", "Give the job two CPUs."},
       {"--hazardous", "Probe with --hazardous, while nothing else needs the machine."},
       {"needs the GPU", "Probe on a machine that has the GPU."},
       {"with a GPU", "Probe on a machine that has the GPU."},
       {"given up", "Update the driver: see driver.crash and driver.hang."}});
  if (verdict.transient)
    return "Probe again when the machine is less busy, or with a longer --timeout.";
  for (const auto& [sign, way] : ways) {
    if (verdict.reason.find(sign) != std::string::npos) return std::string(way);
  }
  const auto& counters = fact_in(facts, "pmu.state").evidence;
  if (id.area() == "pmu" && counters.contains("remedy")) return counters.at("remedy").text();
  return "Remove that cause, or if you know the answer, state it in a site override.";
}

void add_unknowns(Document& report, const ManifestData& manifest, const DeviceRecord& device) {
  const auto unknown = quirks_in_state(manifest, device, State::unknown);
  add_section(report, "Unknown", unknown.size());
  std::map<std::pair<std::string, std::string>, std::vector<std::string_view>> by_cause;
  for (const auto& quirk : unknown) {
    by_cause[{quirk.record->verdict.reason,
              way_to_know(quirk.record->verdict, *quirk.id, device.facts)}]
        .push_back(quirk.id->text());
  }
  for (const auto& [cause, ids] : by_cause) {
    report.emplace_back(Paragraph{fmt::to_string(fmt::join(ids, ", "))});
    report.emplace_back(Table{
        Table::Kind::fields, {}, {{{"Because"}, {cause.first}}, {{"To know"}, {cause.second}}}});
  }
}

void add_device_report(Document& report, const ManifestData& manifest, const DeviceRecord& device) {
  const auto present = quirks_in_state(manifest, device, State::present);
  add_section(report, "Present", present.size());
  for (const auto& quirk : present) add_finding(report, quirk, device);

  const auto absent = quirks_in_state(manifest, device, State::absent);
  auto disputed = absent;
  std::erase_if(disputed, [](const auto& quirk) {
    return !quirk.record->contradicts_identity && !quirk.record->overruled;
  });
  if (!disputed.empty()) {
    add_section(report, "Disagreements", disputed.size());
    report.emplace_back(
        Paragraph{"The database expects these here but the measurement is clean, or the site "
                  "overrides them."});
    for (const auto& quirk : disputed) add_finding(report, quirk, device);
  }
  add_unknowns(report, manifest, device);
  add_measurements(report, device.facts);

  add_section(report, "Absent", absent.size());
  std::set<std::string_view> names;
  for (const auto& quirk : absent) names.insert(quirk.id->text());
  report.emplace_back(Paragraph{fmt::to_string(fmt::join(names, ", "))});

  add_section(report, "Facts", device.facts.size());
  Table facts{Table::Kind::folded, {"Fact", "Value and evidence"}};
  for (const auto& [id, fact] : device.facts)
    facts.rows.push_back({{id.text()}, {fact_with_evidence(fact)}});
  report.emplace_back(std::move(facts));
}

}  // namespace

Document machine_report(const ManifestData& manifest, const Selector& selector) {
  Document report{Heading{1, "hwquirk: " + manifest.host}};
  Timestamp newest;
  Table overview{Table::Kind::columns, {"Present", "Unknown", "Absent", "Device"}};
  for (const auto& [id, device] : manifest.devices) {
    if (!selector.selects(id)) continue;
    for (const auto& check : device.checks) newest = std::max(newest, check.second.measured_at);
    const auto count = [&, &device = device](State state, Tone tone) {
      const auto number = quirks_in_state(manifest, device, state).size();
      return Cell{std::to_string(number), number == 0 ? Tone::plain : tone};
    };
    overview.rows.push_back({count(State::present, Tone::bad),
                             count(State::unknown, Tone::unsure),
                             count(State::absent, Tone::good),
                             {device_heading(id, device)}});
  }
  if (overview.rows.empty()) {
    report.emplace_back(Paragraph{fmt::format("No device matches '{}'.", selector.text())});
  } else {
    const auto seconds = static_cast<std::time_t>(newest.time_since_epoch().count());
    report.emplace_back(
        Paragraph{!manifest.is_pool()
                      ? fmt::format("Measured at {:%F %T} UTC by hwquirk {}.", fmt::gmtime(seconds),
                                    manifest.probe_version)
                      : fmt::format("The worst case of {} machines.", manifest.machines.size())});
    report.emplace_back(std::move(overview));
  }
  for (const auto& [api, empty] : manifest.apis_without_devices) {
    if (selector.selects(api))
      report.emplace_back(Paragraph{fmt::format("No {} device: {}.", name_of(api), empty.reason)});
  }
  for (const auto& [id, device] : manifest.devices) {
    if (!selector.selects(id)) continue;
    report.emplace_back(Heading{2, device_heading(id, device)});
    if (device.machines.size() != manifest.machines.size()) {
      report.emplace_back(Paragraph{
          fmt::format("Only {} of the machines have this device.", device.machines.size())});
    }
    add_device_report(report, manifest, device);
  }
  return report;
}

}  // namespace hwquirk
