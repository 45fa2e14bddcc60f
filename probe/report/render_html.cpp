#include "probe/report/document.hpp"
#include "quirks/embedded.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

std::string html_text(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text)) {
    escaped += std::string_view("<>&\"'").find(c) == std::string_view::npos
                   ? std::string{c}
                   : fmt::format("&#{};", static_cast<int>(c));
  }
  return escaped;
}

std::string html_of(const Heading& heading) {
  return fmt::format("<h{0}>{1}</h{0}>\n", heading.level, html_text(heading.text));
}

std::string html_of(const Paragraph& paragraph) {
  return fmt::format("<p>{}</p>\n", html_text(paragraph.text));
}

std::string html_of(const Table& table) {
  std::string html =
      table.kind == Table::Kind::fields ? R"(<table class="fields">)" : "<table><thead><tr>";
  for (const auto& name : table.header) html += fmt::format("<th>{}</th>", html_text(name));
  html += table.kind == Table::Kind::fields ? "<tbody>\n" : "</tr></thead><tbody>\n";
  for (const auto& row : table.rows) {
    html += "<tr>";
    for (const auto& cell : row) {
      const auto text = html_text(cell.text);
      html +=
          cell.tone == Tone::plain ? "<td>" : fmt::format(R"(<td class="{}">)", name_of(cell.tone));
      html += (is_link(cell) ? fmt::format(R"(<a href="{0}">{0}</a>)", text) : text) + "</td>";
    }
    html += "</tr>\n";
  }
  html = fmt::format(R"(<div class="scroll">{}</tbody></table></div>)", html);
  if (table.kind >= Table::Kind::filterable) {
    html = fmt::format(
        R"(<div><input type="search" placeholder="Filter rows" aria-label="Filter rows">{}</div>)",
        html);
  }
  return (table.kind == Table::Kind::folded
              ? fmt::format("<details><summary>Show</summary>{}</details>", html)
              : html) +
         '\n';
}

std::string html_of(const Bars& plot) {
  auto html = fmt::format("<figure><figcaption>{}{}</figcaption>\n", html_text(plot.title),
                          plot.logarithmic ? " (log scale)" : "");
  for (const auto& bar : plot.bars) {
    const auto width = [&](const char* kind, std::int64_t value) {
      return fmt::format(R"(<i class="{}" style="width:{:.1f}%"></i>)", kind,
                         100 * plot.share(value));
    };
    html += fmt::format(R"(<span>{}</span><span class="track">{}{}</span><span>{}{}</span>)",
                        html_text(bar.label), bar.claim ? width("claim", *bar.claim) : "",
                        width("value", bar.value), bar.value,
                        bar.claim ? fmt::format(" of {} claimed", *bar.claim) : "");
  }
  return html + "</figure>\n";
}

}  // namespace

std::string render_html(const Document& document) {
  std::string body;
  for (const auto& block : document)
    body += std::visit([](const auto& one) { return html_of(one); }, block);
  std::string page(embedded::report_page().front().content);
  constexpr std::string_view body_slot = "{body}";
  constexpr std::string_view title_slot = "{title}";
  page.replace(page.find(body_slot), body_slot.size(), body);
  return page.replace(page.find(title_slot), title_slot.size(),
                      html_text(std::get<Heading>(document.front()).text));
}

}  // namespace hwquirk
