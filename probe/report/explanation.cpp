#include "probe/report/page.hpp"
#include "probe/report/text.hpp"
#include "quirks/query.hpp"

namespace hwquirk {
namespace {

void explain_quirk(Page& page, const ManifestData& manifest, const QuirkId& id,
                   const QuirkText& quirk, const Selector& selector) {
  const auto overall = query_quirk(manifest, id, selector);
  page.add(fmt::format("{}: {}", id, name_of(overall.state)));
  page.add("  ", quirk.summary);
  page.add("  Severity:   ", name_of(quirk.severity));
  bool judged = false;
  for (const auto* device : select_devices(manifest, selector, quirk.applies_to, id.text())) {
    const auto record = device->second.verdicts.find(id);
    if (record == device->second.verdicts.end()) continue;
    page.add("  Device:     ", device_heading(device->first, device->second));
    add_verdict(page, record->second, device->second);
    judged = true;
  }
  if (!judged) page.add("  Verdict:    ", "unknown: " + overall.reason);
  add_advice(page, quirk);
}

void explain_fact(Page& page, const ManifestData& manifest, const FactId& id,
                  const Declaration& declaration, const Selector& selector) {
  add_fact(page, "", id, query_fact(manifest, id, selector));
  page.add("  ", declaration.meaning);
  page.add("  Type:       ",
           fmt::format("{}; merge rule: {}{}", name_of(declaration.type),
                       name_of(declaration.merge), declaration.noisy ? "; noisy" : ""));
  page.add("  Check:      ", declaration.check.text());
  for (const auto* device : select_devices(manifest, selector, declaration.applies_to, id.text())) {
    const auto& facts = device->second.facts;
    page.add("  Device:     ", device_heading(device->first, device->second));
    add_fact(page, "    ", id, fact_in(facts, id));
    const FactId toolchain(declaration.toolchain);
    if (facts.contains(toolchain)) add_fact(page, "    ", toolchain, facts.at(toolchain));
  }
}

}  // namespace

std::string explanation_text(const ManifestData& manifest, std::string_view id,
                             const Selector& selector) {
  Page page;
  if (const auto* quirk = find_quirk(manifest, QuirkId(id))) {
    explain_quirk(page, manifest, QuirkId(id), *quirk, selector);
  } else if (const auto* declaration = find_fact(manifest, FactId(id))) {
    explain_fact(page, manifest, FactId(id), *declaration, selector);
  } else {
    reject_id(manifest, id, IdKind::either);
  }
  return page.text();
}

}  // namespace hwquirk
