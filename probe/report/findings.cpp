#include "probe/report/findings.hpp"

#include <algorithm>

#include "quirks/text.hpp"

namespace hwquirk {

std::vector<QuirkOnDevice> quirks_in_state(const ManifestData& manifest, const DeviceRecord& device,
                                           State state) {
  std::vector<QuirkOnDevice> quirks;
  for (const auto& [id, record] : device.verdicts) {
    if (record.verdict.state == state) quirks.push_back({&id, &manifest.quirks.at(id), &record});
  }
  std::ranges::stable_sort(quirks, {}, [](const auto& quirk) { return quirk.text->severity; });
  return quirks;
}

std::string device_heading(const DeviceId& id, const DeviceRecord& device) {
  const auto text_of = [&](const FactId& fact) { return text_in(device.facts, fact); };
  const auto name = text_of("device.name");
  std::vector<std::string> parts{name.empty() ? "unnamed" : name};
  const auto add = [&](std::string_view prefix, const std::string& text) {
    if (!text.empty() && text != "none" && name.find(text) == std::string::npos) {
      parts.push_back(fmt::format("{}{}", prefix, text));
    }
  };
  add("", text_of("cpu.microarchitecture"));
  add("", text_of("cpu.architecture"));
  add(text_of("device.driver") + ' ', text_of("device.driver_version"));
  add("on ", text_of("cpu.hypervisor"));
  add("in ", text_of("cpu.container") == "other" ? "a container" : text_of("cpu.container"));
  return fmt::format("{}: {}", id.text(), fmt::join(parts, ", "));
}

std::string fact_with_evidence(const FactRecord& fact) {
  auto text = fact.text();
  if (text.empty()) text = "(empty)";
  if (!fact.value)
    text += fmt::format("{}: {}", fact.unknown.transient ? " for now" : "", fact.unknown.reason);
  std::vector<std::string> items;
  for (const auto& [name, value] : fact.evidence) items.push_back(name + '=' + value.text());
  if (!items.empty()) text += fmt::format(" [{}]", fmt::join(items, ", "));
  return text;
}

void add_verdict_fields(Table& fields, const VerdictRecord& record, const Facts& facts) {
  const auto add = [&](const char* label, std::string text) {
    fields.rows.push_back({{label}, {std::move(text)}});
  };
  const auto text = [](const Verdict& verdict) {
    const auto basis =
        verdict.basis == Basis::none ? "" : fmt::format(" ({})", name_of(verdict.basis));
    return fmt::format("{}{}{}: {}", name_of(verdict.state), verdict.transient ? " for now" : "",
                       basis, verdict.reason);
  };
  add("Verdict", text(record.verdict));
  if (record.contradicts_identity)
    add("Note", "The database expects this quirk here, but the measurement is clean.");
  if (record.overruled) add("Overrules", text(*record.overruled));
  if (!record.note.empty()) add("Note", record.note);
  for (const auto& id : record.facts) {
    add(&id == record.facts.data() ? "Evidence" : "",
        fmt::format("{} = {}", id, fact_with_evidence(fact_in(facts, id))));
  }
}

void add_advice_fields(Table& fields, const QuirkText& quirk) {
  fields.rows.push_back({{"Rule"}, {quirk.rule}});
  fields.rows.push_back({{"Workaround"}, {quirk.workaround}});
  for (const auto& source : quirk.sources)
    fields.rows.push_back({{"Source"}, {source, Tone::link}});
}

}  // namespace hwquirk
