// The public interface, over the same queries that the commands use.
#include <type_traits>

#include <hwquirk/hwquirk.hpp>

#include "quirks/cache.hpp"
#include "quirks/files.hpp"
#include "quirks/manifest_json.hpp"
#include "quirks/query.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

template <class T>
constexpr FactType type_for() {
  if (std::is_same_v<T, bool>) return FactType::boolean;
  if (std::is_same_v<T, std::int64_t>) return FactType::integer;
  return std::is_same_v<T, Version> ? FactType::version : FactType::string;
}

ManifestData current_data() {
  const std::string named(environment("HWQUIRK_MANIFEST"));
  return named.empty() ? cached_manifest_of_this_job() : load_manifest(named);
}

}  // namespace

Manifest Manifest::load(const std::string& path) {
  return Manifest(std::make_shared<const ManifestData>(load_manifest(path)));
}

Manifest Manifest::current() {
  // Never destroyed: queries may come from other objects' destructors.
  static const auto& chosen = *new Manifest(std::make_shared<const ManifestData>(current_data()));
  return chosen;
}

bool Manifest::found() const { return data_->missing_because.empty(); }

Verdict Manifest::has(std::string_view quirk, std::string_view device) const {
  return query_quirk(*data_, QuirkId(quirk), Selector(device));
}

template <class T>
void Manifest::read_as(std::string_view fact, std::string_view device, Fact<T>& answer) const {
  const FactId id(fact);
  auto record = query_fact(*data_, id, Selector(device));
  if (const auto type = find_fact(*data_, id)->type; type != type_for<T>()) {
    fail("'{}' has type {}, not {}", id, name_of(type), name_of(type_for<T>()));
  }
  using Stored = std::conditional_t<std::is_same_v<T, Version>, std::string, T>;
  if (record.value) answer.value_.emplace(record.value->template as<Stored>());
  answer.at_least_ = record.at_least;
  answer.reason_ = std::move(record.unknown.reason);
  answer.transient_ = record.unknown.transient;
}

void Manifest::read(std::string_view fact, std::string_view device, Fact<bool>& answer) const {
  read_as(fact, device, answer);
}
void Manifest::read(std::string_view fact, std::string_view device,
                    Fact<std::int64_t>& answer) const {
  read_as(fact, device, answer);
}
void Manifest::read(std::string_view fact, std::string_view device,
                    Fact<std::string>& answer) const {
  read_as(fact, device, answer);
}
void Manifest::read(std::string_view fact, std::string_view device, Fact<Version>& answer) const {
  read_as(fact, device, answer);
}

}  // namespace hwquirk
