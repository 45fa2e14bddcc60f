#include <algorithm>

#include "probe/report/reports.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

std::optional<std::int64_t> number_in(const Facts& facts, const FactId& id) {
  const auto& value = fact_in(facts, id).value;
  return value && value->fits(FactType::integer) ? std::optional(value->as<std::int64_t>())
                                                 : std::nullopt;
}

// The fact that measures what this one claims; empty if it is no claim.
std::string measured_twin(std::string id) {
  static constexpr auto renamings = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"hardware_concurrency", "usable_cpus"},
       {"resolution_claimed", "granularity"},
       {"_claimed_f", "_kept_f"},
       {"_claimed", ""}});
  for (const auto& [claim, measurement] : renamings) {
    if (const auto at = id.find(claim); at != std::string::npos)
      return id.replace(at, claim.size(), measurement);
  }
  return {};
}

void add_claims(Document& report, const Facts& facts) {
  Table table{Table::Kind::columns, {"Fact", "Claimed", "Measured"}};
  for (const auto& [id, claim] : facts) {
    const FactId twin(measured_twin(id.text()));
    const auto& found = fact_in(facts, twin);
    if (claim.value && found.value)
      table.rows.push_back(
          {{twin.text()},
           {claim.text()},
           {found.text(), claim.value == found.value ? Tone::plain : Tone::unsure}});
  }
  if (!table.rows.empty())
    report.insert(report.end(), {Heading{3, "Claimed and measured"}, std::move(table)});
}

void add_topology(Document& report, const Facts& facts) {
  Table table{Table::Kind::columns, {}, {{}}};
  for (const std::string name : {"packages", "numa_nodes", "cores", "threads_per_core",
                                 "core_kinds", "online_cpus", "usable_cpus", "cache_line_bytes"}) {
    if (const auto count = number_in(facts, FactId("team." + name))) {
      table.header.push_back(fmt::to_string(fmt::join(split(name, "_"), " ")));
      table.rows.front().push_back({std::to_string(*count)});
    }
  }
  if (!table.header.empty())
    report.insert(report.end(), {Heading{3, "Topology"}, std::move(table)});
}

void add_plots(Document& report, const Facts& facts) {
  std::vector<Bars> plots;
  const auto add_distribution = [&](std::string title, std::string_view prefix,
                                    std::string_view suffix) {
    auto& plot = plots.emplace_back(Bars{std::move(title)});
    for (const char* statistic : {"min", "median", "p99", "max"}) {
      if (const auto value = number_in(facts, fact_id("{}{}{}", prefix, statistic, suffix)))
        plot.bars.push_back({statistic, *value});
    }
    plot.logarithmic = !plot.bars.empty() && plot.bars.back().value / 100 > plot.bars.front().value;
  };
  for (const auto& fact : facts) {
    const std::string_view id = fact.first.text();
    if (const auto at = id.find("_skid_median"); at != std::string_view::npos) {
      add_distribution(fmt::format("{}_skid{}", id.substr(0, at), id.substr(at + 12)),
                       id.substr(0, at + 6), id.substr(at + 12));
    }
  }
  add_distribution("Overshoot of a 100 us sleep, in ns", "timer.sleep_overshoot_", "_ns");
  auto& teams = plots.emplace_back(Bars{"Largest right team"});
  for (const char* kind : {"trivial", "reduction", "register_heavy", "private_array"}) {
    if (const auto size = number_in(facts, fact_id("team.{}_max_size", kind))) {
      teams.bars.push_back(
          {kind, *size, number_in(facts, fact_id("team.{}_max_size_claimed", kind))});
    }
  }
  std::erase_if(plots, [](const Bars& plot) { return plot.bars.empty(); });
  if (!plots.empty()) report.emplace_back(Heading{3, "Distributions and sizes"});
  report.insert(report.end(), plots.begin(), plots.end());
}

Cell atomic_cell(const FactRecord& fact) {
  if (!fact.value) return {"unknown", Tone::unsure};
  if (fact.value == Value(true)) {
    const bool alone =
        fact.evidence_says("contended", false) || fact.evidence_says("control_failures", 0);
    return alone ? Cell{"alone"} : Cell{"right", Tone::good};
  }
  if (!fact.evidence.contains("result")) return {"no", Tone::unsure};
  return fact.evidence_says("result", "not_offered")
             ? Cell{"-"}
             : Cell{fact.evidence.at("result").text(), Tone::bad};
}

// "i32", or "f32_global_unsafe": by memory, then by kind of type, then by width.
std::vector<std::string> atomic_rows(const Facts& facts) {
  constexpr std::string_view prefix = "atomic.add_";
  std::vector<std::string> rows;
  for (const auto& fact : facts) {
    // A GPU's facts without a memory only sum the others up.
    if (fact.first.text().starts_with(prefix) && !facts.contains(fact_id("{}_global", fact.first)))
      rows.push_back(fact.first.text().substr(prefix.size()));
  }
  std::ranges::stable_sort(rows, {}, [](const std::string& row) {
    const auto digits = std::min(row.find_first_of("0123456789"), row.size());
    const auto memory = std::min(row.find('_', digits), row.size());
    return std::tuple(row.substr(memory), row.substr(0, digits), memory - digits);
  });
  return rows;
}

void add_atomics(Document& report, const Facts& facts) {
  const auto rows = atomic_rows(facts);
  Table grid{Table::Kind::columns, {""}};
  for (const auto& row : rows) grid.rows.push_back({{row}});
  bool any_known = false;
  for (const char* operation : {"add", "min", "max", "exchange", "cas", "bitwise"}) {
    const auto id = [&](const std::string& row) { return fact_id("atomic.{}_{}", operation, row); };
    if (std::ranges::none_of(rows, [&](const auto& row) { return facts.contains(id(row)); }))
      continue;
    grid.header.emplace_back(operation);
    for (auto& row : grid.rows) {
      const auto fact = facts.find(id(row.front().text));
      any_known |= fact != facts.end() && fact->second.value;
      row.push_back(fact != facts.end() ? atomic_cell(fact->second) : Cell{});
    }
  }
  if (!any_known) return;
  report.emplace_back(Heading{3, "Atomics"});
  report.emplace_back(
      Paragraph{"\"Alone\" is right, but was never contended. A dash is not offered, \"no\" is "
                "either that or wrong, and a blank is not tested."});
  report.emplace_back(std::move(grid));
}

}  // namespace

void add_measurements(Document& report, const Facts& facts) {
  add_claims(report, facts);
  add_topology(report, facts);
  add_plots(report, facts);
  add_atomics(report, facts);
}

}  // namespace hwquirk
