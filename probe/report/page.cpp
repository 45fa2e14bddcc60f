#include "probe/report/page.hpp"

#include <algorithm>

#include "quirks/text.hpp"

namespace hwquirk {

void Page::add(std::string_view label, std::string_view text) {
  std::string line = printable(label);
  const std::size_t start = line.size();
  const std::size_t hang = start <= width / 4 ? start : line.find_first_not_of(' ') + 4;
  const auto safe = printable(text);
  bool first = true;
  for (const auto word : split(safe, " ")) {
    if (!first && line.size() + 1 + word.size() > width) {
      text_ += std::exchange(line, std::string(hang, ' ')) + '\n';
    } else if (!first) {
      line += ' ';
    }
    line += word;
    first = false;
  }
  text_ += line.erase(line.find_last_not_of(' ') + 1) + '\n';
}

std::size_t Page::lines() const {
  return static_cast<std::size_t>(std::ranges::count(text_, '\n'));
}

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
  const auto text_of = [&](const FactId& fact) {
    return fact_in(device.facts, fact).value.value_or("").text();
  };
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

void add_apis_without_devices(Page& page, const ManifestData& manifest) {
  for (const auto& [api, empty] : manifest.apis_without_devices) {
    page.add(fmt::format("No {} device: ", name_of(api)), empty.reason);
  }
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

void add_fact(Page& page, std::string_view indent, const FactId& id, const FactRecord& fact) {
  page.add(fmt::format("{}{} = ", indent, id), fact_with_evidence(fact));
}

void add_verdict(Page& page, const VerdictRecord& record, const DeviceRecord& device) {
  const auto& verdict = record.verdict;
  page.add("  Verdict:    ",
           verdict.state == State::unknown
               ? fmt::format("unknown{}: {}", verdict.transient ? " for now" : "", verdict.reason)
               : fmt::format("{} ({}): {}", name_of(verdict.state), name_of(verdict.basis),
                             verdict.reason));
  if (record.contradicts_identity) {
    page.add("  Note:       ",
             "The database expects this quirk here, but the measurement is clean.");
  }
  if (record.overruled) {
    page.add("  Overrules:  ",
             fmt::format("{}: {}", name_of(record.overruled->state), record.overruled->reason));
  }
  if (!record.note.empty()) page.add("  Note:       ", record.note);
  if (!record.facts.empty()) page.add("  Evidence:");
  for (const auto& id : record.facts) add_fact(page, "    ", id, fact_in(device.facts, id));
}

void add_advice(Page& page, const QuirkText& quirk) {
  page.add("  Rule:       ", quirk.rule);
  page.add("  Workaround: ", quirk.workaround);
  for (const auto& source : quirk.sources) page.add("  Source:     ", source);
}

}  // namespace hwquirk
