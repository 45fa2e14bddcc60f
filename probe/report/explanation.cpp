#include "probe/report/findings.hpp"
#include "probe/report/page.hpp"
#include "probe/report/text.hpp"
#include "quirks/query.hpp"

namespace hwquirk {
namespace {

void add_fact(Page& page, std::string_view indent, const FactId& id, const FactRecord& fact) {
  page.add(fmt::format("{}{} = ", indent, id), fact_with_evidence(fact));
}

std::string explain_quirk(const ManifestData& manifest, const QuirkId& id, const QuirkText& quirk,
                          const Selector& selector) {
  const auto overall = query_quirk(manifest, id, selector);
  Page page;
  page.add(fmt::format("{}: {}", id, name_of(overall.state)));
  page.add("  ", quirk.summary);
  Table fields{Table::Kind::fields, {}, {{{"Severity"}, {std::string(name_of(quirk.severity))}}}};
  for (const auto* device : select_devices(manifest, selector, id)) {
    const auto record = device->second.verdicts.find(id);
    if (record == device->second.verdicts.end()) continue;
    fields.rows.push_back({{"Device"}, {device_heading(device->first, device->second)}});
    add_verdict_fields(fields, record->second, device->second.facts);
  }
  if (fields.rows.size() == 1) add_verdict_fields(fields, {overall}, {});
  add_advice_fields(fields, quirk);
  return page.text() + render_text({fields});
}

std::string explain_fact(const ManifestData& manifest, const FactId& id,
                         const Declaration& declaration, const Selector& selector) {
  Page page;
  add_fact(page, "", id, query_fact(manifest, id, selector));
  page.add("  ", declaration.meaning);
  page.add("  Type:       ",
           fmt::format("{}; merge rule: {}{}", name_of(declaration.type),
                       name_of(declaration.merge), declaration.noisy ? "; noisy" : ""));
  page.add("  Check:      ", declaration.check.text());
  for (const auto* device : select_devices(manifest, selector, id)) {
    const auto& facts = device->second.facts;
    page.add("  Device:     ", device_heading(device->first, device->second));
    add_fact(page, "    ", id, fact_in(facts, id));
    const FactId toolchain(declaration.toolchain);
    if (facts.contains(toolchain)) add_fact(page, "    ", toolchain, facts.at(toolchain));
  }
  return page.text();
}

}  // namespace

std::string explanation_text(const ManifestData& manifest, std::string_view id,
                             const Selector& selector) {
  if (const auto* quirk = find_quirk(manifest, QuirkId(id)))
    return explain_quirk(manifest, QuirkId(id), *quirk, selector);
  if (const auto* declaration = find_fact(manifest, FactId(id)))
    return explain_fact(manifest, FactId(id), *declaration, selector);
  reject_id(manifest, id, IdKind::either);
}

}  // namespace hwquirk
