#include "probe/report/findings.hpp"
#include "probe/report/reports.hpp"

namespace hwquirk {

Document database_reference() {
  Document page{Heading{1, "Quirks and facts"},
                Paragraph{"Generated from data/ by: hwquirk db reference > docs/reference.md"},
                Heading{2, "Quirks"}};
  for (const auto& [id, quirk] : builtin_database().quirks) {
    Table fields{Table::Kind::fields};
    fields.rows.push_back(
        {{"Severity"},
         {fmt::format("{}, on {}", name_of(quirk.text.severity), list_of(quirk.text.applies_to))}});
    add_advice_fields(fields, quirk.text);
    page.insert(page.end(),
                {Heading{3, id.text()}, Paragraph{quirk.text.summary}, std::move(fields)});
  }
  Table facts{Table::Kind::columns, {"Fact", "Type", "Worst case", "Devices", "Meaning"}};
  for (const auto& fact : builtin_catalog().declarations()) {
    auto meaning = fact.meaning;
    for (const auto& [axis, values] : fact.axes)
      meaning += fmt::format(" {{{}}}: {}.", axis, fmt::join(values, ", "));
    if (!fact.toolchain.empty()) meaning += fmt::format(" Of {}.", fact.toolchain);
    facts.rows.push_back(
        {{fact.pattern},
         {fmt::format("{}{}", name_of(fact.type), fact.noisy ? ", noisy" : "")},
         {std::string(name_of(fact.merge))},
         {fact.applies_to.size() == all_apis.size() ? "all" : list_of(fact.applies_to)},
         {meaning}});
  }
  std::ranges::sort(facts.rows, {}, [](const Row& row) { return row.front().text; });
  page.insert(page.end(), {Heading{2, "Facts"}, std::move(facts)});
  return page;
}

}  // namespace hwquirk
