#include "quirks/query.hpp"

#include <algorithm>

#include "quirks/embedded.hpp"
#include "quirks/files.hpp"
#include "quirks/rules.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

std::string no_device_reason(const ManifestData& manifest, const Selector& selector) {
  if (!manifest.missing_because.empty()) return manifest.missing_because;
  auto reason = fmt::format("the manifest has no device that matches '{}'", selector.text());
  for (const auto& [api, record] : manifest.apis_without_devices) {
    if (selector.selects(api)) reason += fmt::format("; {}: {}", name_of(api), record.reason);
  }
  return reason;
}

// In a pool: why the selected devices do not speak for every machine. Empty if they do.
std::string pool_gap(const ManifestData& manifest, const std::vector<SelectedDevice>& devices) {
  const auto lacks = std::ranges::find_if(manifest.machines, [&](const std::string& machine) {
    return std::ranges::none_of(devices, [&](SelectedDevice one) {
      return std::ranges::binary_search(one->second.machines, machine);
    });
  });
  return lacks == manifest.machines.end() ? "" : fmt::format("{} has no such device", *lacks);
}

}  // namespace

std::string named_manifest(const Selector& selector) {
  const auto named = environment("HWQUIRK_MANIFEST");
  const auto handed = environment("HWQUIRK_HANDED_OVER");
  const auto colon = handed.find(':');
  if (colon == std::string_view::npos || handed.substr(colon + 1) != named)
    return std::string(named);
  const Selector covered(handed.substr(0, colon));
  const bool lacks = std::ranges::any_of(all_apis, [&](Api api) {
    return api != Api::cpu && selector.selects(api) && !covered.selects(api);
  });
  return lacks ? "" : std::string(named);
}

int badness(const Verdict& verdict) {
  if (verdict.state == State::unknown) return verdict.transient ? 2 : 1;
  return verdict.state == State::present ? 3 : 0;
}

const QuirkText* find_quirk(const ManifestData& manifest, const QuirkId& id) {
  if (const auto own = manifest.quirks.find(id); own != manifest.quirks.end()) return &own->second;
  const auto& builtin = builtin_database().quirks;
  const auto found = builtin.find(id);
  return found != builtin.end() ? &found->second.text : nullptr;
}

const Declaration* find_fact(const ManifestData& manifest, const FactId& id) {
  const auto* own = manifest.catalog.find(id);
  return own != nullptr ? own : builtin_catalog().find(id);
}

void reject_id(const ManifestData& manifest, std::string_view id, IdKind wanted) {
  if (find_fact(manifest, FactId(id)) != nullptr) fail("'{}' is a fact, not a quirk: use get", id);
  if (find_quirk(manifest, QuirkId(id)) != nullptr)
    fail("'{}' is a quirk, not a fact: use has", id);
  std::vector<std::string_view> ids;
  if (wanted != IdKind::quirk) {
    ids = manifest.catalog.ids();
    std::ranges::copy(builtin_catalog().ids(), std::back_inserter(ids));
  }
  if (wanted != IdKind::fact) {
    for (const auto& entry : manifest.quirks) ids.emplace_back(entry.first.text());
    for (const auto& entry : builtin_database().quirks) ids.emplace_back(entry.first.text());
  }
  constexpr auto nouns = words("fact", "quirk", "fact or quirk");
  fail("there is no {} '{:.128}'; did you mean '{}'?", nouns.at(static_cast<std::size_t>(wanted)),
       id, nearest(id, ids));
}

bool is_of_this_release(const ManifestData& manifest) {
  return manifest.rules_digest == embedded::quirks_digest() &&
         manifest.probe_version == HWQUIRK_VERSION;
}

ApiSet apis_of(const ManifestData& manifest, const QuirkId& id) {
  const auto* quirk = find_quirk(manifest, id);
  if (quirk == nullptr) reject_id(manifest, id.text(), IdKind::quirk);
  auto apis = quirk->applies_to;
  if (!quirk->from_site && !is_of_this_release(manifest) && builtin_database().quirks.contains(id))
    apis.merge(ApiSet(builtin_database().quirks.at(id).text.applies_to));
  return apis;
}

ApiSet apis_of(const ManifestData& manifest, const FactId& id) {
  const auto* declaration = find_fact(manifest, id);
  if (declaration == nullptr) reject_id(manifest, id.text(), IdKind::fact);
  auto apis = declaration->applies_to;
  if (!is_of_this_release(manifest) && builtin_catalog().find(id) != nullptr)
    apis.merge(ApiSet(builtin_catalog().find(id)->applies_to));
  return apis;
}

std::vector<SelectedDevice> select_devices(const ManifestData& manifest, const Selector& selector) {
  std::vector<SelectedDevice> devices;
  for (const auto& device : manifest.devices) {
    if (selector.selects(device.first)) devices.push_back(&device);
  }
  // A driver that died before it said is neither hardware nor software.
  const auto is_hardware = [](SelectedDevice one) {
    return fact_in(one->second.facts, "device.software").value == Value(false);
  };
  if (selector.prefers_hardware() && std::ranges::any_of(devices, is_hardware))
    std::erase_if(devices, [](SelectedDevice one) { return is_software(one->second.facts); });
  return devices;
}

template <class Tag>
std::vector<SelectedDevice> select_devices(const ManifestData& manifest, const Selector& selector,
                                           const Id<Tag>& id) {
  const auto apis = apis_of(manifest, id);
  if (!selector.selects_any(apis))
    fail("'{}' does not apply to {}, only to {}", id, selector.text(), list_of(apis));
  auto devices = select_devices(manifest, selector);
  std::erase_if(devices, [&](SelectedDevice one) { return !apis.contains(one->first.api); });
  return devices;
}
template std::vector<SelectedDevice> select_devices(const ManifestData&, const Selector&,
                                                    const FactId&);
template std::vector<SelectedDevice> select_devices(const ManifestData&, const Selector&,
                                                    const QuirkId&);

Verdict query_quirk(const ManifestData& manifest, const QuirkId& id, const Selector& selector) {
  const auto devices = select_devices(manifest, selector, id);
  std::optional<Verdict> worst;
  for (const auto* device : devices) {
    const auto found = device->second.verdicts.find(id);
    auto verdict = found != device->second.verdicts.end()
                       ? found->second.verdict
                       : Verdict{State::unknown, Basis::none, "the manifest predates this quirk"};
    if (devices.size() > 1) verdict.reason = device->first.text() + ": " + verdict.reason;
    if (!worst || badness(verdict) > badness(*worst)) worst = std::move(verdict);
  }
  if (!worst)
    return {State::unknown, Basis::none, no_device_reason(manifest, selector),
            !manifest.missing_because.empty()};
  if (auto gap = worst->state == State::absent ? pool_gap(manifest, devices) : ""; !gap.empty())
    return {State::unknown, Basis::none, std::move(gap)};
  return *std::move(worst);
}

FactRecord query_fact(const ManifestData& manifest, const FactId& id, const Selector& selector) {
  const auto devices = select_devices(manifest, selector, id);
  const auto* declaration = find_fact(manifest, id);
  std::optional<FactRecord> total;
  if (auto gap = pool_gap(manifest, devices); !gap.empty())
    return unmeasured(lasting(std::move(gap)));
  for (const auto* device : devices) {
    const auto& stored = fact_in(device->second.facts, id);
    FactRecord fact{stored.value, stored.at_least, stored.unknown, {}};
    total = total ? merged(*std::move(total), fact, *declaration) : fact;
  }
  if (!total)
    return unmeasured({no_device_reason(manifest, selector), !manifest.missing_because.empty()});
  return *std::move(total);
}

}  // namespace hwquirk
