#include <algorithm>

#include "probe/report/reports.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

// Past these a page stops being read, and a job summary stops being shown.
constexpr std::size_t most_outliers = 100;
constexpr std::size_t most_differences = 15;
constexpr std::size_t most_columns = 24;

std::string class_name(std::size_t index) { return fmt::format("C{}", index + 1); }

std::string counted(std::size_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

// The classes to show: the smallest first, and always the largest, last.
std::vector<std::size_t> shown_classes(const Fleet& fleet, std::size_t most) {
  std::vector<std::size_t> indices;
  for (auto index = fleet.classes.size() - 1; index > 0 && indices.size() + 1 < most; --index)
    indices.push_back(index);
  indices.push_back(0);
  return indices;
}

void add_outliers(Document& report, const Fleet& fleet) {
  report.emplace_back(Heading{2, "Outliers"});
  report.emplace_back(Paragraph{
      fleet.classes.size() == 1 ? "None: every machine gives the same answers."
                                : "Each class against the largest, C1. The smallest come first."});
  const auto usual = fleet.profile(fleet.classes.front());
  for (const auto index : shown_classes(fleet, most_outliers)) {
    if (index == 0) break;
    const auto& machines = fleet.classes[index].machines;
    report.emplace_back(Heading{
        3,
        fmt::format("{}: {}{}", class_name(index), machines.front(),
                    machines.size() > 1 ? fmt::format(" and {} more", machines.size() - 1) : "")});
    const auto changes = differences(usual, fleet.profile(fleet.classes[index]));
    Table table{Table::Kind::columns, {"What differs", "Here", "In C1"}};
    for (const auto& change :
         std::span(changes).first(std::min(changes.size(), most_differences))) {
      table.rows.push_back(
          {{change.subject},
           {change.after, change.after == name_of(State::present) ? Tone::bad : Tone::plain},
           {change.before}});
    }
    if (!changes.empty()) report.emplace_back(std::move(table));
    if (changes.empty())
      report.emplace_back(Paragraph{"Only answers that load left unknown. Probe again."});
    if (changes.size() > most_differences)
      report.emplace_back(
          Paragraph{fmt::format("{} more: see hwquirk diff.", changes.size() - most_differences)});
  }
  if (fleet.classes.size() > most_outliers)
    report.emplace_back(Paragraph{fmt::format("{} more classes are only listed below.",
                                              fleet.classes.size() - most_outliers)});
}

void add_grid(Document& report, const Fleet& fleet) {
  const auto columns = shown_classes(fleet, most_columns);
  Table grid{Table::Kind::filterable, {"Device", "Quirk", "Severity"}};
  std::map<std::tuple<Severity, std::string, std::string>, Row> rows;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    const auto& group = fleet.classes[columns[column]];
    grid.header.push_back(
        fmt::format("{} ({})", class_name(columns[column]), group.machines.size()));
    for (const auto place : group.answers) {
      const auto& [device, id, entry] = fleet.answers[place];
      if (!entry.is_quirk) continue;
      auto& row = rows[{fleet.quirks.at(QuirkId(id)).severity, id, device}];
      row.resize(columns.size());
      const auto state = from_name<State>(entry.value);
      row[column] = {entry.value, state == State::present  ? Tone::bad
                                  : state == State::absent ? Tone::good
                                                           : Tone::unsure};
    }
  }
  for (auto& [key, cells] : rows) {
    const auto& [severity, id, device] = key;
    const auto has = [&, &cells = cells](Tone tone) {
      return std::ranges::count(cells, tone, &Cell::tone) != 0;
    };
    if (!has(Tone::bad) && !(has(Tone::good) && has(Tone::unsure))) continue;
    cells.insert(cells.begin(), {{device}, {id}, {std::string(name_of(severity))}});
    grid.rows.push_back(std::move(cells));
  }
  report.emplace_back(Heading{2, "Quirks by class"});
  report.emplace_back(
      Paragraph{fmt::format("Those that some class has, or on which classes differ; {} of {}. A "
                            "blank is a device that the class lacks.",
                            columns.size(), counted(fleet.classes.size(), "class", "classes"))});
  report.emplace_back(std::move(grid));
}

}  // namespace

Document fleet_report(const Fleet& fleet) {
  std::size_t machines = 0;
  Table members{Table::Kind::folded, {"Class", "Machines"}};
  for (const auto& group : fleet.classes) {
    machines += group.machines.size();
    members.rows.push_back(
        {{class_name(members.rows.size())}, {fmt::to_string(fmt::join(group.machines, ", "))}});
  }
  Document report{
      Heading{1, fmt::format("hwquirk: {} in {}", counted(machines, "machine", "machines"),
                             counted(fleet.classes.size(), "class", "classes"))}};
  if (!fleet.damaged.empty())
    report.emplace_back(
        Heading{2, fmt::format("Files that could not be read ({})", fleet.damaged.size())});
  for (const auto& problem : fleet.damaged) report.emplace_back(Paragraph{problem});
  if (fleet.classes.empty()) return report;
  add_outliers(report, fleet);
  add_grid(report, fleet);
  report.insert(report.end(), {Heading{2, "Machines by class"}, std::move(members)});
  return report;
}

}  // namespace hwquirk
