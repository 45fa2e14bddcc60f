// The public interface, over the same queries that the commands use.
#include <list>
#include <mutex>
#include <type_traits>
#include <unordered_map>

#include <hwquirk/hwquirk.hpp>

#include "quirks/cache.hpp"
#include "quirks/manifest_json.hpp"
#include "quirks/query.hpp"
#include "quirks/site_rules.hpp"
#include "quirks/skip.hpp"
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

// A manifest, with each selector's answers worked out and hashed on its first use.
class detail::Source {
 public:
  struct Stored {
    std::optional<Verdict> verdict;
    FactRecord fact;
    FactType type{};
  };

  explicit Source(ManifestData manifest)
      : data(with_site_rules(std::move(manifest), site_rules())) {
    for (const Api api : all_apis) indices_.emplace_back(name_of(api));
    for (const char* name : {"gpu", "all"}) indices_.emplace_back(name);
    for (const auto& device : data.devices) indices_.emplace_back(device.first.text());
  }

  // Null if the manifest itself lacks the id or the device, or the one does not apply to the other.
  [[nodiscard]] const Stored* stored(std::string_view id, std::string_view selector) const {
    for (auto& index : indices_) {
      if (index.selector.text() != selector) continue;
      std::call_once(index.filled, [&] { fill(index); });
      const auto found = index.answers.find(id);
      return found != index.answers.end() ? &found->second : nullptr;
    }
    return nullptr;
  }

  const ManifestData data;

 private:
  struct Index {
    explicit Index(std::string_view name) : selector(name) {}

    Selector selector;
    std::once_flag filled;
    std::unordered_map<std::string_view, Stored> answers;
  };

  void fill(Index& index) const {
    for (const auto& [id, quirk] : data.quirks) {
      if (index.selector.selects_any(quirk.applies_to))
        index.answers[id.text()] = {query_quirk(data, id, index.selector)};
    }
    data.catalog.each_fact([&](const FactId& id, const Declaration& declaration) {
      if (index.selector.selects_any(declaration.applies_to))
        index.answers[id.text()] = {{}, query_fact(data, id, index.selector), declaration.type};
    });
  }

  mutable std::list<Index> indices_;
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
  if (const auto* stored = from.stored(quirk, device); stored != nullptr && stored->verdict)
    return *stored->verdict;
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
  if (const auto* stored = from.stored(fact, device); stored != nullptr && !stored->verdict)
    return fill(stored->fact, stored->type);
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
