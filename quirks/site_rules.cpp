#include "quirks/site_rules.hpp"

#include <filesystem>

#include "quirks/files.hpp"
#include "quirks/judge.hpp"
#include "quirks/query.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

constexpr std::size_t max_rules_bytes = 16 << 20;

// In UTC.
bool has_passed(const std::string& last_day) {
  using namespace std::chrono;  // NOLINT(google-build-using-namespace)
  const year_month_day today(floor<days>(system_clock::now()));
  return !last_day.empty() &&
         last_day < fmt::format("{:04}-{:02}-{:02}", int(today.year()), unsigned(today.month()),
                                unsigned(today.day()));
}

// Folders may hold a user's name.
std::string place_of(const std::string& origin) {
  return std::filesystem::path(origin).filename().string();
}

void add_entry(ManifestData& manifest, const QuirkId& id, const Quirk& quirk) {
  const bool pool = manifest.is_pool();
  auto text = quirk.text;
  text.rule += fmt::format(" ({})", place_of(quirk.origin));
  auto& stored = manifest.quirks[id];
  stored.from_site = text.from_site = true;
  if (pool && stored.rule.starts_with(quirk.text.rule + " (") &&
      stored.applies_to == text.applies_to)
    return;
  stored = std::move(text);
  for (auto& [device_id, device] : manifest.devices) {
    device.verdicts.erase(id);
    if (!quirk.text.applies_to.contains(device_id.api)) continue;
    // The worst value of each fact need not be the worst case of a rule over them.
    device.verdicts[id] =
        pool ? VerdictRecord{{State::unknown, Basis::none,
                              "a pool cannot be judged: give the site's rules to merge"}}
             : judge(quirk, device.facts, device_id.api);
  }
}

// In a pool, only such a fact has the value that it has on every machine.
bool on_agreed_facts(const std::vector<Block>& blocks) {
  return std::ranges::all_of(blocks, [](const Block& block) {
    return on_agreed_facts(block.exceptions) &&
           std::ranges::all_of(block.conditions, [](const Condition& test) {
             return builtin_catalog().find(test.fact)->merge == Merge::agree;
           });
  });
}

void overrule(ManifestData& manifest, const Override& rule) {
  const QuirkText* text = nullptr;
  try {
    text = find_quirk(manifest, rule.quirk);
    if (text == nullptr) reject_id(manifest, rule.quirk.text(), IdKind::quirk);
  } catch (const Error& error) {
    fail("{}: {}", rule.origin, error.what());
  }
  for (auto& [id, device] : manifest.devices) {
    // A pool numbers its GPUs anew, so an index could mean any of that API's.
    const bool any_index = manifest.is_pool() && rule.device.names_one_gpu();
    if (!(any_index ? rule.device.selects(id.api) : rule.device.selects(id)) ||
        !text->applies_to.contains(id.api))
      continue;
    const auto match =
        rule.when.empty() ? Truth::yes : any_matches(rule.when, device.facts, id.api);
    if (manifest.is_pool() &&
        (any_index || match == Truth::unknown || !on_agreed_facts(rule.when))) {
      const auto stored = device.verdicts.find(rule.quirk);
      if (stored != device.verdicts.end() && stored->second.verdict.state == State::absent &&
          rule.state != State::absent && !has_passed(rule.expires)) {
        stored->second.verdict = {
            State::unknown, Basis::none,
            fmt::format("the override at {} may hold on some machine of the pool",
                        place_of(rule.origin))};
      }
      continue;
    }
    if (match != Truth::yes) continue;
    manifest.quirks.try_emplace(rule.quirk, *text);
    auto& record = device.verdicts[rule.quirk];
    if (has_passed(rule.expires)) {
      record.note = fmt::format("The override at {} expired on {}: {}", place_of(rule.origin),
                                rule.expires, rule.reason);
      continue;
    }
    if (!record.overruled) record.overruled = record.verdict;
    record.expires = rule.expires;
    record.verdict = {rule.state, Basis::overridden,
                      fmt::format("{} ({}{}{})", rule.reason, place_of(rule.origin),
                                  rule.expires.empty() ? "" : ", until ", rule.expires)};
  }
}

}  // namespace

Database read_rule_files(const std::vector<std::string>& paths) {
  Database rules;
  std::set<std::filesystem::path> seen;
  for (const auto& file : files_or_folders(paths, ".toml")) {
    std::error_code no_path;  // A pipe has none.
    const auto path = std::filesystem::canonical(file, no_path);
    if (!seen.insert(no_path ? std::filesystem::path(file) : path).second) continue;
    rules.add_file(read_file(file, max_rules_bytes), file);
  }
  return rules;
}

std::vector<std::string> site_rule_paths(const std::vector<std::string>& more) {
  constexpr bool windows = std::filesystem::path::preferred_separator != '/';
  const auto listed = split(environment("HWQUIRK_DB"), windows ? ";" : ":");
  std::vector<std::string> paths(listed.begin(), listed.end());
  paths.insert(paths.end(), more.begin(), more.end());
  return paths;
}

ManifestData with_site_rules(ManifestData manifest, const Database& site) {
  for (auto& device : manifest.devices) {
    for (auto& [id, record] : device.second.verdicts) {
      if (!record.overruled || !has_passed(record.expires)) continue;
      record.note = fmt::format("An override has expired: {}", record.verdict.reason);
      record.verdict = *std::exchange(record.overruled, {});
      record.expires.clear();
    }
  }
  for (const auto& [id, quirk] : site.quirks) add_entry(manifest, id, quirk);
  for (const auto& rule : site.overrides) overrule(manifest, rule);
  return manifest;
}

}  // namespace hwquirk
