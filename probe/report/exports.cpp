#include "probe/report/exports.hpp"

#include <algorithm>

#include "quirks/answers.hpp"
#include "quirks/header.hpp"
#include "quirks/json_writer.hpp"
#include "quirks/manifest_json.hpp"
#include "quirks/query.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

std::string replaced(std::string_view text, char from, std::string_view to) {
  std::string result;
  for (const char c : text) result += c == from ? to : std::string_view(&c, 1);
  return result;
}

// An unknown fact has no value, so the consumer's own rule for a missing one applies.
std::string assignment(const Answer& answer, const Selector& selector, ExportFormat format) {
  const bool has_text = answer.is_quirk || answer.record.value;
  const auto variable = variable_name(selector, answer.id);
  switch (format) {
    case ExportFormat::cmake:
      return has_text ? fmt::format("set({} {})\n", variable, cmake_literal(answer.text()))
                      : fmt::format("unset({})\n", variable);
    case ExportFormat::env:
      return has_text ? fmt::format("export {}='{}'\n", variable,
                                    replaced(answer.text(), '\'', R"('\'')"))
                      : fmt::format("unset {}\n", variable);
    case ExportFormat::keyval:  // Meson ends a line at any '#', and has no escape.
      return has_text ? fmt::format("{}={}\n", answer.id, replaced(answer.text(), '#', "%23")) : "";
    default:
      return has_text ? fmt::format("{}={}\n", flat_name(selector, answer.id), answer.text()) : "";
  }
}

// A scheduler is told of each API apart.
std::vector<Selector> parts_of(const ManifestData& manifest, const Selector& selector) {
  if (selector.text() != "all") return {selector};
  std::vector<Selector> parts;
  for (const auto& device : manifest.devices) {
    if (device.first.index == 0 || parts.empty() || !parts.back().selects(device.first.api))
      parts.emplace_back(name_of(device.first.api));
  }
  return parts;
}

// A constraint cannot say "not", so absence is a feature too, and unknown is neither.
std::string slurm_features(const ManifestData& manifest, const Selector& selector) {
  std::vector<std::string> features;
  for (const auto& part : parts_of(manifest, selector)) {
    for (const auto& answer : all_answers(manifest, part)) {
      if (!answer.is_quirk || !answer.record.value) continue;
      features.push_back(fmt::format("hwq_{}{}", answer.record.value->as<bool>() ? "" : "no_",
                                     flat_name(part, answer.id)));
    }
  }
  return fmt::format("{}\n", fmt::join(features, ","));
}

// At most 63 of [A-Za-z0-9._-], with a letter or digit at both ends.
std::string label_text(std::string_view text) {
  constexpr std::size_t longest = 63;
  const auto alphanumeric = [](unsigned char c) { return c < 0x80 && std::isalnum(c) != 0; };
  std::string label;
  for (const char c : text)
    label += alphanumeric(static_cast<unsigned char>(c)) || c == '.' || c == '-' ? c : '_';
  label.erase(0, label.find_first_not_of("._-"));
  if (label.size() > longest) label = label.substr(0, longest - 9) + '-' + digest(text).substr(8);
  return label.erase(label.find_last_not_of("._-") + 1);
}

std::string nfd_labels(const ManifestData& manifest, const Selector& selector) {
  constexpr std::size_t largest_file_bytes = 65536;
  constexpr auto facts =
      words("device.name", "device.vendor", "device.driver", "device.driver_version",
            "device.architecture", "cpu.microarchitecture", "pmu.state", "team.max_size",
            "team.subgroup_size");
  std::string lines;
  for (const auto& part : parts_of(manifest, selector)) {
    for (const auto& answer : all_answers(manifest, part)) {
      if (!answer.is_quirk && (!answer.record.value || std::ranges::count(facts, answer.id) == 0))
        continue;
      auto name = part.text() == name_of(Api::cpu) ? answer.id : part.text() + '.' + answer.id;
      if (label_text(name) != name)
        name = label_text(fmt::format("{}-{}", name, digest(name).substr(8)));
      lines += fmt::format("hwquirk.feature.node.kubernetes.io/{}={}\n", name,
                           label_text(answer.text()));
    }
  }
  if (lines.size() > largest_file_bytes)
    fail("the labels take {} bytes, and Node Feature Discovery ignores a file over {}",
         lines.size(), largest_file_bytes);
  return lines;
}

std::string ctest_resources(const ManifestData& manifest, const Selector& selector) {
  using Object = std::map<std::string, Value>;
  std::map<std::string, std::vector<Object>> resources;
  for (const auto& part : parts_of(manifest, selector)) {
    for (const auto* device : select_devices(manifest, part)) {
      const auto& [id, record] = *device;
      if (record.machines != manifest.machines) continue;
      const auto slots = fact_in(record.facts, "team.usable_cpus").value.value_or(1);
      resources[std::string(id.api == Api::cpu ? "cpus" : name_of(id.api))].push_back(
          {{"id", std::to_string(id.index)}, {"slots", slots.fits(FactType::integer) ? slots : 1}});
    }
  }
  IndentedJson json;
  json.put([&] {
    json.member("version", Object{{"major", 1}, {"minor", 0}});
    json.member("local", std::vector{resources});
  });
  return json.text() + '\n';
}

}  // namespace

std::string export_text(const ManifestData& manifest, const Selector& selector,
                        ExportFormat format) {
  switch (format) {
    case ExportFormat::header:
      return header_text(manifest, selector);
    case ExportFormat::json:
      return to_json(manifest);
    case ExportFormat::ctest_resources:
      return ctest_resources(manifest, selector);
    case ExportFormat::slurm:
      return slurm_features(manifest, selector);
    case ExportFormat::nfd:
      return nfd_labels(manifest, selector);
    default:
      break;
  }
  std::string lines;
  for (const auto& answer : all_answers(manifest, selector))
    lines += assignment(answer, selector, format);
  return lines;
}

}  // namespace hwquirk
