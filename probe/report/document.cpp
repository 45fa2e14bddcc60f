#include "probe/report/document.hpp"

#include <cmath>

#include <fmt/format.h>

namespace hwquirk {

double Bars::share(std::int64_t value) const {
  std::int64_t most = 1;
  for (const auto& bar : bars) most = std::max({most, bar.value, bar.claim.value_or(0)});
  const auto scaled = [&](std::int64_t number) {
    const auto size = static_cast<double>(std::max<std::int64_t>(number, 0));
    return logarithmic ? std::log1p(size) : size;
  };
  return scaled(value) / scaled(most);
}

std::string render(const Document& document, ReportFormat format) {
  if (format == ReportFormat::html) return render_html(document);
  return format == ReportFormat::markdown ? render_markdown(document) : render_text(document);
}

bool is_link(const Cell& cell) {
  return cell.tone == Tone::link && cell.text.starts_with("https://") &&
         std::ranges::all_of(cell.text, [](char c) {
           return c > ' ' && c <= '~' &&
                  std::string_view("\"'<>\\`|").find(c) == std::string_view::npos;
         });
}

Table as_table(const Bars& plot) {
  constexpr double longest = 24;
  Table table{Table::Kind::columns,
              {plot.title, "Value", plot.logarithmic ? "Log scale" : "Scale"}};
  for (const auto& bar : plot.bars) {
    table.rows.push_back(
        {{bar.label},
         {fmt::format("{}{}", bar.value, bar.claim ? fmt::format(" of {}", *bar.claim) : "")},
         {std::string(static_cast<std::size_t>(std::lround(plot.share(bar.value) * longest)),
                      '#')}});
  }
  return table;
}

}  // namespace hwquirk
