#include "probe/fleet/pool.hpp"

#include <algorithm>
#include <atomic>
#include <filesystem>

#include "probe/fleet/profile.hpp"
#include "probe/system/parallel.hpp"
#include "quirks/manifest_json.hpp"
#include "quirks/query.hpp"
#include "quirks/site_rules.hpp"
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
  auto first = setter_of(a);
  auto second = setter_of(b);
  if (second < first) {
    std::swap(a, b);
    std::swap(first, second);
  }
  auto fact = merged(std::move(a), std::move(b), declaration);
  if (fact.evidence.empty()) fact.evidence = {{"set_by", first}, {"and", second}};
  return fact;
}

VerdictRecord worse(VerdictRecord a, VerdictRecord b) {
  const int order = badness(a.verdict) - badness(b.verdict);
  if (order != 0) return order > 0 ? std::move(a) : std::move(b);
  if (a.expires == b.expires) return a.note <= b.note ? std::move(a) : std::move(b);
  // The pool's "absent" ends with the first override to expire, and anything else with the last.
  const bool a_ends_first = b.expires.empty() || (!a.expires.empty() && a.expires < b.expires);
  return a_ends_first == (a.verdict.state == State::absent) ? std::move(a) : std::move(b);
}

// What one side lacks is unknown there.
template <class Id, class Record, class Missing, class Worse>
void combine(std::map<Id, Record>& ours, std::map<Id, Record>& theirs, const Missing& missing,
             const Worse& pick) {
  // Both are sorted, and nearly always hold the same ids, so they are walked in step.
  auto kept = ours.begin();
  auto other = theirs.begin();
  for (; kept != ours.end() || other != theirs.end(); ++kept, ++other) {
    if (other == theirs.end() || (kept != ours.end() && kept->first < other->first)) {
      other = theirs.emplace_hint(other, kept->first, missing(false));
    } else if (kept == ours.end() || kept->first != other->first) {
      kept = ours.emplace_hint(kept, other->first, missing(true));
    }
    kept->second = pick(kept->first, std::move(kept->second), std::move(other->second));
  }
}

void sort_distinct(std::vector<std::string>& names) {
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
}

}  // namespace

void Pool::add(ManifestData manifest, const std::string& file) {
  if (!manifest.is_pool()) make_a_pool_of_one(manifest, machine_name(manifest, file));
  // Releases may group the same facts into different grids.
  manifest.catalog.each_fact([&](const FactId& id, const Declaration& theirs) {
    if (const auto* ours = whole_.catalog.find(id)) {
      if (ours->type != theirs.type || ours->merge != theirs.merge)
        fail("{}: it declares {} otherwise than the other manifests", file, id);
      return;
    }
    auto single = theirs;
    single.pattern = id.text();
    single.axes.clear();
    whole_.catalog.add(std::move(single));
  });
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

// Files are read side by side but added in turn, so the result and the first error never vary.
ManifestData pool_of_files(const std::vector<std::string>& files, const Database& site) {
  Pool pool;
  std::atomic<std::size_t> turn = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr first_error;
  in_parallel(files.size(), [&](std::size_t index) {
    const auto await_turn = [&] {
      for (auto now = turn.load(); now != index; now = turn.load()) turn.wait(now);
    };
    try {
      auto manifest = failed ? ManifestData{} : with_site_rules(load_manifest(files[index]), site);
      await_turn();
      if (!failed) pool.add(std::move(manifest), files[index]);
    } catch (...) {
      await_turn();
      if (!failed.exchange(true)) first_error = std::current_exception();
    }
    ++turn;
    turn.notify_all();
  });
  if (first_error) std::rethrow_exception(first_error);
  return std::move(pool).manifest();
}

}  // namespace hwquirk
