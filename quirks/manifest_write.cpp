#include <nlohmann/json.hpp>

#include "quirks/manifest_json.hpp"

namespace hwquirk {
namespace {

using Json = nlohmann::ordered_json;

// Firmware and drivers hand out text that is not UTF-8.
std::string dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json encode(const std::string& text) { return text; }

Json encode(const Value& value) {
  return std::visit([](const auto& held) { return Json(held); }, value.storage());
}

Json encode(const ApiSet& apis) {
  auto list = Json::array();
  for (const Api api : apis) list.push_back(name_of(api));
  return list;
}

Json encode(const Declaration& declaration) {
  Json json{{"type", name_of(declaration.type)}, {"merge", name_of(declaration.merge)}};
  if (!declaration.axes.empty()) json["axes"] = declaration.axes;
  if (declaration.noisy) json["noisy"] = true;
  if (!declaration.toolchain.empty()) json["toolchain"] = declaration.toolchain;
  json["check"] = declaration.check.text();
  json["applies_to"] = encode(declaration.applies_to);
  json["meaning"] = declaration.meaning;
  return json;
}

Json encode(const QuirkText& quirk) {
  return {{"summary", quirk.summary},
          {"workaround", quirk.workaround},
          {"severity", name_of(quirk.severity)},
          {"applies_to", encode(quirk.applies_to)},
          {"sources", quirk.sources},
          {"rule", quirk.rule}};
}

Json encode(const FactRecord& record) {
  auto json = Json::object();
  if (record.value) {
    json["value"] = encode(*record.value);
    if (record.at_least) json["at_least"] = true;
  } else {
    json["unknown"] = record.unknown.reason;
    if (record.unknown.transient) json["transient"] = true;
  }
  for (const auto& [name, value] : record.evidence) json["evidence"][name] = encode(value);
  return json;
}

Json encode(const VerdictRecord& record) {
  Json json{{"state", name_of(record.verdict.state)},
            {"basis", name_of(record.verdict.basis)},
            {"reason", record.verdict.reason},
            {"facts", Json::array()}};
  for (const auto& id : record.facts) json["facts"].push_back(id.text());
  if (record.verdict.transient) json["transient"] = true;
  if (record.contradicts_identity) json["contradicts_identity"] = true;
  return json;
}

Json encode(const CheckRecord& record) {
  Json json{{"outcome", name_of(record.outcome)},
            {"duration_us", record.duration.count()},
            {"measured_at", record.measured_at.time_since_epoch().count()},
            {"unsettled_runs", record.unsettled_runs}};
  if (!record.cause.empty()) json["cause"] = record.cause;
  return json;
}

template <class Key, class Record>
Json encode(const std::map<Key, Record>& records) {
  auto json = Json::object();
  for (const auto& [key, record] : records) json[fmt::format("{}", key)] = encode(record);
  return json;
}

}  // namespace

std::string to_json(const ManifestData& manifest) {
  auto devices = Json::object();
  for (const auto& [id, device] : manifest.devices) {
    devices[id.text()] = {{"fingerprint", encode(device.fingerprint)},
                          {"verdicts", encode(device.verdicts)},
                          {"facts", encode(device.facts)},
                          {"checks", encode(device.checks)}};
  }
  std::map<std::string, Declaration> declarations;
  for (const auto& entry : manifest.catalog.declarations()) declarations[entry.pattern] = entry;
  const Json root{{"format", "hwquirk-manifest"},
                  {"format_version", manifest_format_version},
                  {"probe_version", manifest.probe_version},
                  {"host", manifest.host},
                  {"rules_digest", manifest.rules_digest},
                  {"devices", std::move(devices)},
                  {"quirks", encode(manifest.quirks)},
                  {"declarations", encode(declarations)}};
  return dump(root, 1) + '\n';
}

std::string fact_to_line(const FactId& id, const FactRecord& record) {
  auto json = encode(record);
  json["id"] = id.text();
  return dump(json, -1) + '\n';
}

}  // namespace hwquirk
