#include "quirks/json_writer.hpp"
#include "quirks/manifest_json.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

void write(JsonLine& json, const Declaration& declaration) {
  json.member("type", declaration.type);
  json.member("merge", declaration.merge);
  json.member_unless_empty("axes", declaration.axes);
  json.flag("noisy", declaration.noisy);
  json.member_unless_empty("toolchain", declaration.toolchain);
  json.member("check", declaration.check.text());
  json.member("applies_to", declaration.applies_to);
  json.member("meaning", declaration.meaning);
}

void write(JsonLine& json, const QuirkText& quirk) {
  json.member("summary", quirk.summary);
  json.member("workaround", quirk.workaround);
  json.member("severity", quirk.severity);
  json.member("applies_to", quirk.applies_to);
  json.member("sources", quirk.sources);
  json.member("rule", quirk.rule);
}

void write(JsonLine& json, const FactRecord& record) {
  if (record.value) {
    json.member("value", *record.value);
    json.flag("at_least", record.at_least);
  } else {
    json.member("unknown", record.unknown.reason);
    json.flag("transient", record.unknown.transient);
  }
  json.member_unless_empty("evidence", record.evidence);
}

void write(JsonLine& json, const Verdict& verdict) {
  json.member("state", verdict.state);
  json.member("basis", verdict.basis);
  json.member("reason", verdict.reason);
  json.flag("transient", verdict.transient);
}

void write(JsonLine& json, const VerdictRecord& record) {
  write(json, record.verdict);
  json.member("facts", record.facts);
  json.member_unless_empty("note", record.note);
  json.member_unless_empty("expires", record.expires);
  if (record.overruled) json.member("overruled", [&] { write(json, *record.overruled); });
  json.flag("contradicts_identity", record.contradicts_identity);
}

void write(JsonLine& json, const CheckRecord& record) {
  json.member("outcome", record.outcome);
  json.member_unless_empty("cause", record.cause);
  json.member_unless_empty("earlier_death", record.earlier_death);
  json.member("duration_us", std::int64_t{record.duration.count()});
  json.member("measured_at", std::int64_t{record.measured_at.time_since_epoch().count()});
  json.member("unsettled_runs", std::int64_t{record.unsettled_runs});
}

// One record to a line, which suits grep and diff.
template <class Key, class Record>
void write(IndentedJson& json, std::string_view name, const std::map<Key, Record>& records) {
  json.member(name, [&] {
    for (const auto& entry : records) {
      JsonLine line;
      line.put([&] { write(line, entry.second); });
      json.raw_member(fmt::format("{}", entry.first), line.text());
    }
  });
}

void write(IndentedJson& json, const DeviceRecord& device) {
  json.member("fingerprint", device.fingerprint);
  json.member_unless_empty("machines", device.machines);
  write(json, "verdicts", device.verdicts);
  write(json, "facts", device.facts);
  write(json, "checks", device.checks);
}

}  // namespace

std::string to_json(const ManifestData& manifest) {
  std::map<std::string, Declaration> declarations;
  for (const auto& entry : manifest.catalog.declarations()) declarations[entry.pattern] = entry;
  IndentedJson json;
  json.writer().SetIndent(' ', 1);
  json.put([&] {
    json.member("format", std::string_view("hwquirk-manifest"));
    json.member("format_version", std::int64_t{manifest_format_version});
    json.member("probe_version", manifest.probe_version);
    json.member("host", manifest.host);
    json.member_unless_empty("machines", manifest.machines);
    json.member("rules_digest", manifest.rules_digest);
    json.member("devices", [&] {
      for (const auto& device : manifest.devices)
        json.member(device.first.text(), [&] { write(json, device.second); });
    });
    json.member("apis_without_devices", [&] {
      for (const auto& api : manifest.apis_without_devices) {
        json.member(name_of(api.first), [&] {
          json.member("reason", api.second.reason);
          json.member("fingerprint", api.second.fingerprint);
        });
      }
    });
    write(json, "quirks", manifest.quirks);
    write(json, "declarations", declarations);
  });
  auto text = json.text() + '\n';
  if (text.size() > max_manifest_bytes)
    fail("the manifest would be over the limit of {} MiB", max_manifest_bytes >> 20);
  return text;
}

std::string fact_to_line(const FactId& id, const FactRecord& record) {
  JsonLine json;
  json.put([&] {
    json.member("id", id);
    write(json, record);
  });
  return json.text() + '\n';
}

}  // namespace hwquirk
