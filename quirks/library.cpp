// The public interface, over the same queries that the commands use.
#include <mutex>
#include <type_traits>
#include <unordered_map>

#include <hwquirk/hwquirk.hpp>

#include "quirks/cache.hpp"

#include "quirks/manifest_json.hpp"
#include "quirks/query.hpp"
#include "quirks/site_rules.hpp"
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
  if (const auto handed = named_manifest(selector); !handed.empty()) return load_manifest(handed);
  ManifestData whole;
  for (const Api api : all_apis) {
    if (!selector.selects(api)) continue;
    auto part = cached_manifest_of_this_job(api);
    if (!part.missing_because.empty()) return part;  // It might hold the worst answer.
    absorb(whole, std::move(part));
  }
  return whole;
}

const Database& site_rules() {
  static const auto& rules = *new Database(read_site_rules({}));
  return rules;
}

}  // namespace

// A manifest, with the stored answers hashed for each selector that means exactly one device.
class detail::Source {
 public:
  struct Stored {
    const VerdictRecord* verdict = nullptr;
    const FactRecord* fact = nullptr;
    FactType type{};
  };

  explicit Source(ManifestData manifest)
      : data(with_site_rules(std::move(manifest), site_rules())) {
    if (!data.machines.empty()) return;
    std::set<std::string> selectors{"gpu"};
    for (const auto& device : data.devices)
      selectors.insert({device.first.text(), std::string(name_of(device.first.api))});
    const ApiSet any(all_apis.begin(), all_apis.end());
    for (const auto& selector : selectors) {
      const auto devices = select_devices(data, Selector(selector), any, "");
      if (devices.size() == 1)
        shortcuts_.emplace_back(selector, &index_of(devices.front()->second));
    }
  }

  [[nodiscard]] Stored stored(std::string_view id, std::string_view selector) const {
    for (const auto& [name, index] : shortcuts_) {
      if (name != selector) continue;
      if (const auto found = index->find(id); found != index->end()) return found->second;
    }
    return {};
  }

  const ManifestData data;

 private:
  using Index = std::unordered_map<std::string_view, Stored>;

  const Index& index_of(const DeviceRecord& device) {
    auto& index = indices_[&device];
    if (!index.empty()) return index;
    for (const auto& [id, verdict] : device.verdicts) index[id.text()].verdict = &verdict;
    for (const auto& [id, fact] : device.facts)
      index[id.text()] = {nullptr, &fact, data.catalog.find(id)->type};
    return index;
  }

  std::map<const DeviceRecord*, Index> indices_;
  std::vector<std::pair<std::string, const Index*>> shortcuts_;
};

// The cache is read on first use, so that a question about the CPU reads nothing about GPUs.
// Nothing is ever destroyed: queries may come from other objects' destructors.
const detail::Source& Manifest::source(std::string_view device) const {
  if (source_) return *source_;
  struct Slot {
    std::once_flag made;
    std::optional<detail::Source> source;
  };
  static auto& slots = *new std::array<Slot, 1U << all_apis.size()>;
  unsigned apis = 1;
  if (device != name_of(Api::cpu)) {
    const Selector selector(device);
    apis = 0;
    for (const Api api : all_apis)
      apis |= selector.selects(api) ? 1U << static_cast<unsigned>(api) : 0U;
  }
  auto& slot = slots.at(apis);
  std::call_once(slot.made, [&] { slot.source.emplace(read_caches(Selector(device))); });
  return *slot.source;
}

Manifest Manifest::load(const std::string& path) {
  return Manifest(std::make_shared<const detail::Source>(load_manifest(path)));
}

Manifest Manifest::current() {
  static const auto& chosen = *[] {
    const auto named = named_manifest(Selector("all"));
    return new Manifest(named.empty() ? Manifest(nullptr) : load(named));
  }();
  return chosen;
}

bool Manifest::found(std::string_view device) const {
  return source(device).data.missing_because.empty();
}

Verdict Manifest::has(std::string_view quirk, std::string_view device) const {
  const auto& from = source(device);
  if (const auto* record = from.stored(quirk, device).verdict) return record->verdict;
  return query_quirk(from.data, QuirkId(quirk), Selector(device));
}

std::optional<std::string> Manifest::skip_if(std::string_view quirk,
                                             std::string_view device) const {
  return reason_to_skip(source(device).data, QuirkId(quirk), Selector(device));
}

std::optional<std::string> Manifest::skip_unless(std::string_view need,
                                                 std::string_view device) const {
  return unmet_need(source(device).data, need, Selector(device));
}

template <class T>
void Manifest::read_as(std::string_view fact, std::string_view device, Fact<T>& answer) const {
  const auto fill = [&](const FactRecord& record, FactType type) {
    if (type != type_for<T>())
      fail("'{}' has type {}, not {}", fact, name_of(type), name_of(type_for<T>()));
    using Stored = std::conditional_t<std::is_same_v<T, Version>, std::string, T>;
    if (record.value) answer.value_.emplace(record.value->template as<Stored>());
    answer.at_least_ = record.at_least;
    answer.reason_ = record.unknown.reason;
    answer.transient_ = record.unknown.transient;
  };
  const auto& from = source(device);
  if (const auto stored = from.stored(fact, device); stored.fact != nullptr)
    return fill(*stored.fact, stored.type);
  const auto record = query_fact(from.data, FactId(fact), Selector(device));
  fill(record, find_fact(from.data, FactId(fact))->type);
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
