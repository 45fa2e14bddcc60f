#include "probe/fleet/pool.hpp"

#include <algorithm>
#include <filesystem>

#include "probe/fleet/profile.hpp"
#include "quirks/query.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

// Host names repeat, and so do file names; the digest tells such manifests apart.
std::string machine_name(const ManifestData& manifest, const std::string& file) {
  std::string content;
  for (const auto& [id, device] : manifest.devices) {
    content += id.text();
    for (const auto& fact : device.facts) content += fact.second.text();
  }
  return fmt::format("{} ({}, {})", manifest.host, std::filesystem::path(file).filename().string(),
                     digest(content).substr(10));
}

void make_a_pool_of_one(ManifestData& manifest, const std::string& machine) {
  manifest.machines = {machine};
  for (auto& entry : manifest.devices) {
    auto& device = entry.second;
    device.machines = {machine};
    for (auto& fact : device.facts) fact.second.evidence = {{"set_by", machine}};
    for (auto& verdict : device.verdicts) verdict.second.note = "Set by " + machine;
  }
}

std::string setter_of(const FactRecord& fact) {
  const auto found = fact.evidence.find("set_by");
  return found != fact.evidence.end() ? found->second.text() : "";
}

// Between equals, the machine whose name sorts first is named.
FactRecord worse(FactRecord a, FactRecord b, const Declaration& declaration) {
  if (setter_of(b) < setter_of(a)) std::swap(a, b);
  auto fact = merged(a, b, declaration);
  if (fact.evidence.empty()) fact.evidence = {{"set_by", setter_of(a)}, {"and", setter_of(b)}};
  return fact;
}

VerdictRecord worse(VerdictRecord a, VerdictRecord b) {
  const int order = badness(a.verdict) - badness(b.verdict);
  return order > 0 || (order == 0 && a.note <= b.note) ? std::move(a) : std::move(b);
}

// What one side lacks is unknown there.
template <class Id, class Record, class Missing, class Worse>
void combine(std::map<Id, Record>& ours, std::map<Id, Record>& theirs, const Missing& missing,
             const Worse& pick) {
  for (const auto& entry : ours) {
    if (!theirs.contains(entry.first)) theirs.emplace(entry.first, missing(false));
  }
  for (auto& [id, record] : theirs) {
    auto kept = ours.find(id);
    if (kept == ours.end()) kept = ours.emplace(id, missing(true)).first;
    kept->second = pick(id, std::move(kept->second), std::move(record));
  }
}

void sort_distinct(std::vector<std::string>& names) {
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
}

}  // namespace

void Pool::add(ManifestData manifest, const std::string& file) {
  if (manifest.machines.empty()) make_a_pool_of_one(manifest, machine_name(manifest, file));
  // Releases may group the same facts into different grids.
  for (const auto id : manifest.catalog.ids()) {
    const auto& theirs = *manifest.catalog.find(FactId(id));
    if (const auto* ours = whole_.catalog.find(FactId(id))) {
      if (ours->type != theirs.type || ours->merge != theirs.merge)
        fail("{}: it declares {} otherwise than the other manifests", file, id);
      continue;
    }
    auto single = theirs;
    single.pattern = id;
    single.axes.clear();
    whole_.catalog.add(std::move(single));
  }
  for (auto& [id, text] : manifest.quirks) {
    const auto [kept, fresh] = whole_.quirks.try_emplace(id, text);
    if (!fresh) kept->second.applies_to.merge(text.applies_to);
  }
  whole_.probe_version = std::max(whole_.probe_version, manifest.probe_version);
  whole_.machines.insert(whole_.machines.end(), manifest.machines.begin(), manifest.machines.end());
  for (const auto& [identity, id] : device_identities(manifest))
    add_device(identity, id.api, std::move(manifest.devices.at(id)));
}

void Pool::add_device(const std::string& identity, Api api, DeviceRecord device) {
  device.fingerprint = {{"identity", identity}};
  device.checks.clear();
  const auto found = devices_.find(identity);
  if (found == devices_.end()) {
    devices_.emplace(identity, Member{api, std::move(device)});
    return;
  }
  auto& kept = found->second.record;
  const auto lacking = [&](bool ours) {
    const auto& machines = (ours ? kept : device).machines;
    return machines.empty() ? "" : std::ranges::min(machines);
  };
  const std::string uncovered = "the probe of one machine did not cover it";
  combine(
      kept.facts, device.facts,
      [&](bool ours) {
        return unmeasured(lasting(uncovered), {{"set_by", lacking(ours)}});
      },
      [&](const FactId& id, FactRecord a, FactRecord b) {
        return worse(std::move(a), std::move(b), *whole_.catalog.find(id));
      });
  combine(
      kept.verdicts, device.verdicts,
      [&](bool ours) {
        return VerdictRecord{.verdict = {State::unknown, Basis::none, uncovered},
                             .note = "Set by " + lacking(ours)};
      },
      [](const QuirkId& /*id*/, VerdictRecord a, VerdictRecord b) {
        return worse(std::move(a), std::move(b));
      });
  kept.machines.insert(kept.machines.end(), device.machines.begin(), device.machines.end());
}

ManifestData Pool::manifest() && {
  sort_distinct(whole_.machines);
  whole_.host = "pool";
  std::map<Api, int> counts;
  for (auto& [identity, member] : devices_) {
    sort_distinct(member.record.machines);
    // When one machine's override ends, the others' verdicts are no longer here to compare.
    for (auto& entry : member.record.verdicts) {
      auto& overruled = entry.second.overruled;
      if (overruled && overruled->state != State::present)
        overruled = {State::unknown, Basis::none, "an override has expired: merge again"};
    }
    whole_.devices[{member.api, counts[member.api]++}] = std::move(member.record);
  }
  return std::move(whole_);
}

}  // namespace hwquirk
