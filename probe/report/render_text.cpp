#include "probe/report/document.hpp"
#include "probe/report/page.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

void add_block(Page& page, const Heading& heading) {
  if (!page.text().empty()) page.add_blank();
  page.add("", heading.level == 3 ? fmt::format("== {} ==", heading.text) : heading.text);
  if (heading.level < 3)
    page.add(
        std::string(std::min(heading.text.size(), Page::width), heading.level == 1 ? '=' : '-'));
}

void add_block(Page& page, const Paragraph& paragraph) { page.add("", paragraph.text); }

void add_block(Page& page, const Table& table) {
  if (table.kind == Table::Kind::fields || table.kind == Table::Kind::folded) {
    for (const auto& row : table.rows) {
      const auto& label = row.at(0).text;
      page.add(table.kind == Table::Kind::fields
                   ? fmt::format("  {:<12}", label.empty() ? "" : label + ": ")
                   : label + " = ",
               row.at(1).text);
    }
    return;
  }
  std::vector<std::size_t> widths;
  Row header;
  for (const auto& name : table.header) header.push_back({name}), widths.push_back(name.size());
  for (const auto& row : table.rows) {
    for (std::size_t i = 0; i < row.size(); ++i)
      widths.at(i) = std::max(widths.at(i), std::min(row[i].text.size(), Page::width * 3 / 4));
  }
  const auto add_row = [&](const Row& row) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i)
      line += fmt::format("  {:<{}}", printable(row[i].text), widths[i]);
    page.add(line);
  };
  add_row(header);
  std::ranges::for_each(table.rows, add_row);
}

void add_block(Page& page, const Bars& plot) { add_block(page, as_table(plot)); }

}  // namespace

std::string render_text(const Document& document) {
  Page page;
  for (const auto& block : document)
    std::visit([&](const auto& one) { add_block(page, one); }, block);
  return page.text();
}

}  // namespace hwquirk
