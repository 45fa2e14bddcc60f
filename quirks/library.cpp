// The public interface, over the same queries that the commands use.
#include <mutex>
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

ManifestData read_caches(const Selector& selector) {
  ManifestData whole;
  for (const Api api : all_apis) {
    if (!selector.selects(api)) continue;
    auto part = cached_manifest_of_this_job(api);
    if (!part.missing_because.empty()) return part;  // It might hold the worst answer.
    absorb(whole, std::move(part));
  }
  return whole;
}

// Read on first use, so that a question about the CPU reads nothing about GPUs. Never destroyed:
// queries may come from other objects' destructors.
const ManifestData& cached_for(const Selector& selector) {
  struct Slot {
    std::once_flag made;
    ManifestData data;
  };
  static auto& slots = *new std::array<Slot, 1U << all_apis.size()>;
  unsigned apis = 0;
  for (const Api api : all_apis) apis = apis << 1U | (selector.selects(api) ? 1U : 0U);
  auto& slot = slots.at(apis);
  std::call_once(slot.made, [&] { slot.data = read_caches(selector); });
  return slot.data;
}

}  // namespace

Manifest Manifest::load(const std::string& path) {
  return Manifest(std::make_shared<const ManifestData>(load_manifest(path)));
}

Manifest Manifest::current() {
  static const auto& chosen = *[] {
    const std::string named(environment("HWQUIRK_MANIFEST"));
    return new Manifest(named.empty() ? Manifest(nullptr) : load(named));
  }();
  return chosen;
}

bool Manifest::found(std::string_view device) const {
  return (data_ ? *data_ : cached_for(Selector(device))).missing_because.empty();
}

Verdict Manifest::has(std::string_view quirk, std::string_view device) const {
  const Selector selector(device);
  return query_quirk(data_ ? *data_ : cached_for(selector), QuirkId(quirk), selector);
}

template <class T>
void Manifest::read_as(std::string_view fact, std::string_view device, Fact<T>& answer) const {
  const FactId id(fact);
  const Selector selector(device);
  const auto& data = data_ ? *data_ : cached_for(selector);
  auto record = query_fact(data, id, selector);
  if (const auto type = find_fact(data, id)->type; type != type_for<T>()) {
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
