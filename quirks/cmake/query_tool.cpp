// What the CMake functions ask. It needs nothing but the library, so it builds anywhere.
//
//   hwquirk-query table|header|quirk=ID|fact=ID SELECTOR MANIFEST [API:TOOLCHAIN=NAME]...
//
// MANIFEST is a file, or "none:REASON". All but the header are CMake code.
#include <cstdio>

#include "quirks/answers.hpp"
#include "quirks/header.hpp"
#include "quirks/manifest_json.hpp"
#include "quirks/site_rules.hpp"
#include "quirks/text.hpp"
#include "quirks/toolchain.hpp"

namespace hwquirk {
namespace {

std::string table_line(const Answer& answer) {
  const auto& value = answer.record.value;
  std::string entry = "unknown:" + answer.record.unknown.reason;
  if (value)
    entry = "known:" + (!value->fits(FactType::boolean) ? value->text()
                        : value->as<bool>()             ? "TRUE"
                                                        : "FALSE");
  return fmt::format("set_property(GLOBAL PROPERTY ${{table}}/{}/{} {})\n",
                     answer.is_quirk ? "quirk" : "fact", answer.id, cmake_literal(entry));
}

std::string respond(std::span<char*> arguments) {
  if (arguments.size() < 4) fail("this program serves hwquirk's CMake functions; use hwquirk");
  const std::string_view action(arguments[1]);
  const Selector selector(arguments[2]);
  const std::string source(arguments[3]);
  ManifestData manifest;
  if (source.starts_with("none:")) {
    manifest.missing_because = source.substr(source.find(':') + 1);
  } else {
    manifest = load_manifest(source);
  }
  manifest = with_site_rules(std::move(manifest), read_site_rules({}));
  for (const auto* setting : arguments.subspan(4)) {
    const auto parts = split(setting, ":=");
    discount_toolchain(manifest, from_name<Api>(parts.at(0)).value_or(Api::cpu),
                       fact_id("toolchain.{}", parts.at(1)), parts.at(2));
  }
  const auto id = action.substr(action.find('=') + 1);
  if (action.starts_with("quirk="))
    return table_line(answer_quirk(manifest, QuirkId(id), selector));
  if (action.starts_with("fact=")) return table_line(answer_fact(manifest, FactId(id), selector));
  if (action == "header") return header_text(manifest, selector);
  std::string table;
  for (const auto& answer : all_answers(manifest, selector)) table += table_line(answer);
  if (const auto cpu = manifest.devices.find({Api::cpu}); cpu != manifest.devices.end()) {
    table += fmt::format("set(architecture {})\n",
                         cmake_literal(fact_in(cpu->second.facts, "cpu.architecture").text()));
  }
  return table;
}

}  // namespace
}  // namespace hwquirk

int main(int argc, char** argv) {
  try {
    fmt::print("{}", hwquirk::respond({argv, static_cast<std::size_t>(argc)}));
    return std::fflush(stdout) == 0 ? 0 : 2;
  } catch (const std::exception& error) {
    fmt::print(stderr, "hwquirk: {}\n", hwquirk::printable(error.what()));
    return 2;
  }
}
