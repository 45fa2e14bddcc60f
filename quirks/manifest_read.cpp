#include <limits>

#include <nlohmann/json.hpp>

#include "quirks/files.hpp"
#include "quirks/manifest_json.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

using Json = nlohmann::json;

// A place in the document, so that a wrong type can be named by its path.
class Cursor {
 public:
  explicit Cursor(const Json& json, const Cursor* parent = nullptr, std::string_view key = {})
      : json_(json), parent_(parent), key_(key) {}

  [[noreturn]] void reject(std::string_view problem) const {
    std::string path;
    for (const Cursor* at = this; at->parent_ != nullptr; at = at->parent_) {
      path = fmt::format("/{:.80}{}", at->key_, path);
    }
    fail("{} {}", path.empty() ? "the top level" : path, problem);
  }

  [[nodiscard]] std::string_view key() const { return key_; }
  [[nodiscard]] bool has(std::string_view key) const { return object().contains(key); }
  [[nodiscard]] bool flag(std::string_view key) const { return has(key) && (*this)[key].truth(); }

  Cursor operator[](std::string_view key) const {
    const auto found = object().find(key);
    if (found == object().end()) reject(fmt::format("lacks \"{}\"", key));
    return Cursor(found->second, this, key);
  }

  template <class Visit>
  void each_member(Visit visit) const {
    for (const auto& [key, member] : object()) visit(Cursor(member, this, key));
  }
  template <class Visit>
  void each_element(Visit visit) const {
    expect(json_.is_array(), "an array");
    for (const auto& element : json_) visit(Cursor(element, this, "*"));
  }

  [[nodiscard]] bool truth() const {
    expect(json_.is_boolean(), "true or false");
    return json_.get<bool>();
  }
  [[nodiscard]] std::int64_t integer() const {
    expect(json_.is_number_integer(), "an integer");
    const auto number = json_.get<std::int64_t>();
    if (json_.is_number_unsigned() && number < 0) reject("is too large for 64 bits");
    return number;
  }
  [[nodiscard]] std::int64_t count(std::int64_t most) const {
    if (integer() < 0 || integer() > most) reject(fmt::format("must be from 0 to {}", most));
    return integer();
  }
  [[nodiscard]] const std::string& text() const {
    expect(json_.is_string(), "a string");
    return json_.get_ref<const std::string&>();
  }
  [[nodiscard]] std::vector<std::string> texts() const {
    std::vector<std::string> list;
    each_element([&](const Cursor& element) { list.push_back(element.text()); });
    return list;
  }
  [[nodiscard]] Value value() const {
    if (json_.is_boolean()) return truth();
    if (json_.is_string()) return text();
    expect(json_.is_number_integer(), "a bool, an integer or a string");
    return integer();
  }
  template <class Enum>
  [[nodiscard]] Enum choice() const {
    if (const auto found = from_name<Enum>(text())) return *found;
    reject(fmt::format("must be one of {}", fmt::join(names_of(Enum{}), ", ")));
  }

 private:
  void expect(bool holds, std::string_view type) const {
    if (!holds) reject(fmt::format("has the wrong type: {}, not {}", json_.type_name(), type));
  }
  [[nodiscard]] const Json::object_t& object() const {
    expect(json_.is_object(), "an object");
    return json_.get_ref<const Json::object_t&>();
  }

  const Json& json_;
  const Cursor* parent_;
  std::string_view key_;
};

// Runs before the parser, which would build all of a hostile nest in memory.
void refuse_deep_nesting(std::string_view text) {
  int depth = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\\') ++i;
    if (c == '"') quoted = !quoted;
    if (quoted) continue;
    if (c == ']' || c == '}') --depth;
    if ((c == '[' || c == '{') && ++depth > max_manifest_depth) {
      fail("nested too deep: the limit is {} levels", max_manifest_depth);
    }
  }
}

Json parse_json(std::string_view text) {
  if (trim(text).empty()) fail("the file is empty");
  refuse_deep_nesting(text);
  try {
    return Json::parse(text.begin(), text.end());
  } catch (const Json::parse_error& error) {
    if (error.byte > text.size()) fail("truncated: the JSON ends early, at byte {}", text.size());
    fail("not valid JSON: {:.300}", error.what());
  } catch (const Json::exception& error) {
    fail("not valid JSON: {:.300}", error.what());
  }
}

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

VerdictRecord read_verdict(const Cursor& at) {
  VerdictRecord record;
  record.verdict = {at["state"].choice<State>(), at["basis"].choice<Basis>(), at["reason"].text(),
                    at.flag("transient")};
  at["facts"].each_element([&](const Cursor& id) { record.facts.emplace_back(id.text()); });
  record.contradicts_identity = at.flag("contradicts_identity");
  return record;
}

CheckRecord read_check(const Cursor& at) {
  constexpr std::int64_t most = std::int64_t{1} << 48;  // Leaves room for arithmetic.
  return {at["outcome"].choice<Outcome>(), std::chrono::microseconds(at["duration_us"].count(most)),
          Timestamp(std::chrono::seconds(at["measured_at"].count(most))),
          static_cast<int>(at["unsettled_runs"].count(std::numeric_limits<int>::max() - 1)),
          at.has("cause") ? at["cause"].text() : ""};
}

DeviceRecord read_device(const Cursor& at, const ManifestData& manifest) {
  DeviceRecord device;
  at["fingerprint"].each_member(
      [&](const Cursor& part) { device.fingerprint.emplace(part.key(), part.text()); });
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
  return manifest;
}

}  // namespace

ManifestData parse_manifest(std::string_view text, std::string_view file_name) {
  try {
    return read_manifest(Cursor(parse_json(text)));
  } catch (const Error& error) {
    fail("{}: {}", file_name, error.what());
  }
}

ManifestData load_manifest(const std::string& path) {
  return parse_manifest(read_file(path, max_manifest_bytes), path);
}

std::pair<FactId, FactRecord> fact_from_line(std::string_view line) {
  const auto json = parse_json(line);
  const Cursor root(json);
  return {FactId(root["id"].text()), read_fact(root)};
}

}  // namespace hwquirk
