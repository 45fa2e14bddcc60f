#include <algorithm>

#include "probe/cli/commands.hpp"
#include "probe/report/reports.hpp"
#include "probe/system/output.hpp"
#include "quirks/judge.hpp"
#include "quirks/site_rules.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

bool is_wanted(const ListRequest& request, const Selector& selector, std::string_view id,
               const ApiSet& apis, std::string_view text) {
  const auto haystack = lower_case(fmt::format("{} {}", id, text));
  return (request.area.empty() || QuirkId(id).area() == request.area) &&
         selector.selects_any(apis) && std::ranges::all_of(request.words, [&](const auto& word) {
           return haystack.find(lower_case(word)) != std::string::npos;
         });
}

// An example passes if some device that the entry applies to gives its verdict.
void run_example(const Quirk& quirk, const char* name, const std::optional<Facts>& example,
                 State expected, bool required, std::vector<std::string>& problems) {
  if (!example) {
    if (required) problems.push_back(fmt::format("has no {}", name));
    return;
  }
  Verdict verdict;
  for (const Api api : quirk.text.applies_to) {
    verdict = judge(quirk, *example, api).verdict;
    if (verdict.state == expected) return;
  }
  problems.push_back(fmt::format("{} gives {}, not {}: {}", name, name_of(verdict.state),
                                 name_of(expected), verdict.reason));
}

std::string lint(const Database& rules, bool shipped) {
  std::string lines;
  for (const auto& [id, quirk] : rules.quirks) {
    std::vector<std::string> problems;
    run_example(quirk, "matching_example", quirk.matching_example, State::present, shipped,
                problems);
    run_example(quirk, "clean_example", quirk.clean_example, State::absent, shipped, problems);
    const auto& text = quirk.text;
    if (trim(text.summary).empty() || trim(text.workaround).empty())
      problems.emplace_back("has an empty summary or workaround");
    if (quirk.rare && quirk.known.empty()) problems.emplace_back("is rare, but has no known block");
    if (shipped && (text.sources.empty() || !std::ranges::all_of(text.sources, [](const auto& url) {
                      return url.starts_with("https://");
                    }))) {
      problems.emplace_back("needs sources, as https links");
    }
    for (const auto& problem : problems)
      lines += printable(fmt::format("{}: {} {}", quirk.origin, id, problem)) + '\n';
  }
  return lines;
}

}  // namespace

Exit db_list_command(const Source& source, const ListRequest& request) {
  const auto selector = source.selector("all");
  std::string lines;
  std::set<std::string> areas;
  if (request.facts) {
    for (const auto id : builtin_catalog().ids()) {
      areas.emplace(FactId(id).area());
      const auto& fact = *builtin_catalog().find(FactId(id));
      if (is_wanted(request, selector, id, fact.applies_to, fact.meaning))
        lines += fmt::format("{:<44} {:<8} {}\n", id, name_of(fact.type), fact.meaning);
    }
  } else {
    auto quirks = read_site_rules(source.site_rules).quirks;
    quirks.insert(builtin_database().quirks.begin(), builtin_database().quirks.end());
    for (const auto& [id, quirk] : quirks) {
      areas.emplace(id.area());
      const auto& text = quirk.text;
      const auto all_text = fmt::format("{} {} {} {}", text.summary, text.workaround, text.rule,
                                        fmt::join(text.sources, " "));
      if (is_wanted(request, selector, id.text(), text.applies_to, all_text) &&
          (request.severity.empty() || request.severity == name_of(text.severity)) &&
          (request.basis.empty() ||
           !(request.basis == name_of(Basis::known) ? quirk.known : quirk.measured).empty())) {
        lines +=
            fmt::format("{:<40} {:<12} {}\n", id, name_of(text.severity), printable(text.summary));
      }
    }
  }
  if (!request.area.empty() && !areas.contains(request.area))
    fail("there is no area '{}': use {}", request.area, fmt::join(areas, ", "));
  print(lines);
  return Exit::yes;
}

Exit db_check_command(const Paths& files, const Paths& site_rules) {
  auto paths = files.empty() ? site_rule_paths(site_rules) : site_rules;
  paths.insert(paths.end(), files.begin(), files.end());
  const auto site = read_rule_files(paths);
  with_site_rules({}, site);  // Each override must name a quirk.
  const auto problems = (files.empty() ? lint(builtin_database(), true) : "") + lint(site, false);
  if (!problems.empty()) {
    write_all(STDERR_FILENO, problems);
    return Exit::error;
  }
  print(fmt::format("{} entries and {} overrides pass\n",
                    site.quirks.size() + (files.empty() ? builtin_database().quirks.size() : 0),
                    site.overrides.size()));
  return Exit::yes;
}

Exit db_reference_command() {
  print(render(database_reference(), ReportFormat::markdown));
  return Exit::yes;
}

}  // namespace hwquirk
