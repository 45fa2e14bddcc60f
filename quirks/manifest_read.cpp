#include <limits>

#include <rapidjson/error/en.h>

#include "quirks/files.hpp"
#include "quirks/json_cursor.hpp"
#include "quirks/manifest_json.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

// The parser calls these in place of the base's, and stops when one returns false.
class Document : public rapidjson::Document {
 public:
  explicit Document(std::string text) : text_(std::move(text)) {
    if (trim(text_).empty()) fail("the file is empty");
    // Each value takes memory, however short its text.
    if (std::ssize(text_) > max_manifest_values &&
        std::ranges::count(text_, ',') > max_manifest_values)
      fail("too large: the limit is {} values", max_manifest_values);
    constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
    const std::size_t start = text_.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
    rapidjson::InsituStringStream stream(text_.data() + start);
    rapidjson::ParseResult result;
    const auto parse = [&](rapidjson::Document& /*base*/) {
      result = rapidjson::Reader().Parse<rapidjson::kParseInsituFlag>(stream, *this);
      return !result.IsError();
    };
    Populate(parse);
    if (!result.IsError()) return;
    if (depth_ > max_manifest_depth)
      fail("nested too deep: the limit is {} levels", max_manifest_depth);
    const auto position = start + stream.Tell();
    if (position >= text_.size()) fail("truncated: the JSON ends early, at byte {}", text_.size());
    fail("not valid JSON at byte {}: {}", position, rapidjson::GetParseError_En(result.Code()));
  }

  bool StartObject() {
    return ++depth_ <= max_manifest_depth && rapidjson::Document::StartObject();
  }
  bool StartArray() { return ++depth_ <= max_manifest_depth && rapidjson::Document::StartArray(); }
  bool EndObject(rapidjson::SizeType count) {
    --depth_;
    return rapidjson::Document::EndObject(count);
  }
  bool EndArray(rapidjson::SizeType count) {
    --depth_;
    return rapidjson::Document::EndArray(count);
  }

 private:
  std::string text_;  // The document's strings point into it.
  int depth_ = 0;
};

ApiSet read_apis(const Cursor& list) {
  ApiSet apis;
  list.each_element([&](const Cursor& api) { apis.insert(api.choice<Api>()); });
  return apis;
}

Declaration read_declaration(const Cursor& at) {
  Declaration declaration;
  declaration.pattern = at.key();
  if (at.has("axes")) {
    at["axes"].each_member(
        [&](const Cursor& axis) { declaration.axes.emplace(axis.key(), axis.texts()); });
  }
  declaration.type = at["type"].choice<FactType>();
  declaration.merge = at["merge"].choice<Merge>();
  declaration.noisy = at.flag("noisy");
  if (at.has("toolchain")) declaration.toolchain = at["toolchain"].text();
  declaration.check = CheckId(at["check"].text());
  declaration.applies_to = read_apis(at["applies_to"]);
  declaration.meaning = at["meaning"].text();
  return declaration;
}

QuirkText read_quirk(const Cursor& at) {
  if (!QuirkId(at.key()).well_formed()) at.reject("is not an id of the form area.snake_name");
  return {at["summary"].text(),        at["workaround"].text(), at["severity"].choice<Severity>(),
          read_apis(at["applies_to"]), at["sources"].texts(),   at["rule"].text()};
}

FactRecord read_fact(const Cursor& at) {
  if (at.has("value") == at.has("unknown")) at.reject(R"(needs either "value" or "unknown")");
  FactRecord record;
  if (at.has("value")) {
    record.value = at["value"].value();
    record.at_least = at.flag("at_least");
  } else {
    record.unknown = {at["unknown"].text(), at.flag("transient")};
  }
  if (at.has("evidence")) {
    at["evidence"].each_member(
        [&](const Cursor& item) { record.evidence.emplace(item.key(), item.value()); });
  }
  return record;
}

Verdict read_bare_verdict(const Cursor& at) {
  return {at["state"].choice<State>(), at["basis"].choice<Basis>(), at["reason"].text(),
          at.flag("transient")};
}

std::vector<std::string> read_machines(const Cursor& owner) {
  auto names = owner.has("machines") ? owner["machines"].texts() : std::vector<std::string>{};
  std::ranges::sort(names);
  return names;
}

VerdictRecord read_verdict(const Cursor& at) {
  VerdictRecord record{read_bare_verdict(at)};
  if (at.has("note")) record.note = at["note"].text();
  if (at.has("expires")) record.expires = at["expires"].text();
  if (at.has("overruled")) record.overruled = read_bare_verdict(at["overruled"]);
  at["facts"].each_element([&](const Cursor& id) { record.facts.emplace_back(id.text()); });
  record.contradicts_identity = at.flag("contradicts_identity");
  return record;
}

CheckRecord read_check(const Cursor& at) {
  constexpr std::int64_t most = std::int64_t{1} << 48;  // Leaves room for arithmetic.
  return {at["outcome"].choice<Outcome>(),
          std::chrono::microseconds(at["duration_us"].count(most)),
          Timestamp(std::chrono::seconds(at["measured_at"].count(most))),
          static_cast<int>(at["unsettled_runs"].count(std::numeric_limits<int>::max() - 1)),
          at.has("cause") ? at["cause"].text() : "",
          at.has("earlier_death") ? at["earlier_death"].text() : ""};
}

Fingerprint read_fingerprint(const Cursor& owner) {
  Fingerprint print;
  owner["fingerprint"].each_member(
      [&](const Cursor& part) { print.emplace(part.key(), part.text()); });
  return print;
}

DeviceRecord read_device(const Cursor& at, const ManifestData& manifest) {
  DeviceRecord device{read_fingerprint(at)};
  device.machines = read_machines(at);
  at["checks"].each_member(
      [&](const Cursor& check) { device.checks.emplace(check.key(), read_check(check)); });
  at["facts"].each_member([&](const Cursor& fact) {
    FactId id(fact.key());
    const auto* declaration = manifest.catalog.find(id);
    if (declaration == nullptr) fact.reject("has no declaration");
    auto record = read_fact(fact);
    if (record.value && !record.value->fits(declaration->type)) {
      fact.reject(fmt::format("has the wrong type: it is declared {}", name_of(declaration->type)));
    }
    device.facts.emplace_hint(device.facts.end(), std::move(id), std::move(record));
  });
  at["verdicts"].each_member([&](const Cursor& verdict) {
    const QuirkId id(verdict.key());
    if (!manifest.quirks.contains(id)) verdict.reject("has no entry under /quirks");
    device.verdicts.emplace(id, read_verdict(verdict));
  });
  return device;
}

ManifestData read_manifest(const Cursor& root) {
  if (!root.has("format") || root["format"].text() != "hwquirk-manifest") {
    fail(R"(not a manifest: "format" is not "hwquirk-manifest")");
  }
  const auto version = root["format_version"].integer();
  if (version > manifest_format_version) {
    fail("format version {} is newer than this release reads ({}); upgrade hwquirk", version,
         manifest_format_version);
  }
  if (version < 1) fail("format version {} does not exist", version);

  ManifestData manifest;
  manifest.probe_version = root["probe_version"].text();
  manifest.host = root["host"].text();
  manifest.machines = read_machines(root);
  manifest.rules_digest = root["rules_digest"].text();
  root["declarations"].each_member(
      [&](const Cursor& entry) { manifest.catalog.add(read_declaration(entry)); });
  root["quirks"].each_member(
      [&](const Cursor& entry) { manifest.quirks.emplace(entry.key(), read_quirk(entry)); });
  root["devices"].each_member([&](const Cursor& entry) {
    const auto id = DeviceId::parse(entry.key());
    if (!id) entry.reject("is not a device name");
    manifest.devices.emplace(*id, read_device(entry, manifest));
  });
  if (root.has("apis_without_devices")) {
    root["apis_without_devices"].each_member([&](const Cursor& entry) {
      const auto api = from_name<Api>(entry.key());
      if (!api) entry.reject("is not an API");
      manifest.apis_without_devices[*api] = {read_fingerprint(entry), entry["reason"].text()};
    });
  }
  return manifest;
}

}  // namespace

ManifestData parse_manifest(std::string text, std::string_view file_name) {
  try {
    return read_manifest(Cursor(Document(std::move(text))));
  } catch (const Error& error) {
    fail("{}: {}", file_name, error.what());
  }
}

ManifestData load_manifest(const std::string& path) {
  return parse_manifest(read_file(path, max_manifest_bytes), path);
}

std::pair<FactId, FactRecord> fact_from_line(std::string_view line) {
  const Document json{std::string(line)};
  const Cursor root(json);
  return {FactId(root["id"].text()), read_fact(root)};
}

}  // namespace hwquirk
