#include "probe/cached_probe.hpp"
#include "probe/cli/commands.hpp"
#include "probe/report/text.hpp"
#include "probe/system/output.hpp"

#include "quirks/manifest_json.hpp"
#include "quirks/query.hpp"
#include "quirks/site_rules.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

Exit unknown_because(std::string_view id, std::string_view reason) {
  print_notice(fmt::format("{} is unknown: {}", id, reason));
  return Exit::unknown;
}

}  // namespace

std::string Source::file(const Selector& selector) const {
  return manifest.empty() ? named_manifest(selector) : manifest;
}

ManifestData Source::read(const Selector& selector) const {
  const auto site = read_site_rules(site_rules);
  if (const auto path = file(selector); !path.empty())
    return with_site_rules(load_manifest(path), site);
  ManifestData whole;
  for (const Api api : all_apis) {
    if (selector.selects(api)) absorb(whole, cached_or_probed(api, selector));
  }
  return with_site_rules(std::move(whole), site);
}

Exit has_command(const Source& source, const std::string& id, std::optional<State> if_unknown) {
  const auto selector = source.selector();
  const auto verdict = query_quirk(source.read(selector), QuirkId(id), selector);
  const auto state =
      verdict.state == State::unknown ? if_unknown.value_or(State::unknown) : verdict.state;
  print(fmt::format("{}\n", name_of(state)));
  if (state == State::unknown) return unknown_because(id, verdict.reason);
  return state == State::present ? Exit::yes : Exit::no;
}

Exit get_command(const Source& source, const std::string& id) {
  const auto selector = source.selector();
  const auto fact = query_fact(source.read(selector), FactId(id), selector);
  if (!fact.value) return unknown_because(id, fact.unknown.reason);
  print(printable(fact.value->text()) + '\n');
  return Exit::yes;
}

Exit explain_command(const Source& source, const std::string& id) {
  const auto selector = source.selector();
  print(explanation_text(source.read(selector), id, selector));
  return Exit::yes;
}

Exit export_command(const Source& source, ExportFormat format, const std::string& output) {
  const auto selector = source.selector(describes_whole_machine(format) ? "all" : "cpu");
  write_output(output, export_text(source.read(selector), selector, format));
  return Exit::yes;
}

}  // namespace hwquirk
