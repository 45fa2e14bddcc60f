#include "probe/fleet/profile.hpp"

#include "quirks/text.hpp"

namespace hwquirk {
namespace {

std::string kind_of(DeviceId id, const Facts& facts) {
  if (id.api == Api::cpu) return id.text();
  // A driver puts its own details in brackets after the name, and a software one the host's too.
  const auto name = is_software(facts) ? "" : text_in(facts, "device.name");
  const auto driver =
      id.api == Api::hip || id.api == Api::cuda ? "" : text_in(facts, "device.driver");
  const auto all =
      fmt::format("{} {} {}", name_of(id.api), driver, name.substr(0, name.find(" (")));
  return fmt::to_string(fmt::join(split(all, " "), " "));
}

}  // namespace

std::map<std::string, DeviceId> device_identities(const ManifestData& manifest) {
  std::map<std::string, DeviceId> identities;
  std::map<std::string, std::set<std::pair<std::string, DeviceId>>> twins;
  for (const auto& [id, device] : manifest.devices) {
    if (const auto kept = device.fingerprint.find("identity"); kept != device.fingerprint.end()) {
      identities[kept->second] = id;
    } else {
      twins[kind_of(id, device.facts)].emplace(fact_in(device.facts, "device.pci_address").text(),
                                               id);
    }
  }
  for (const auto& [kind, devices] : twins) {
    int number = 0;
    for (const auto& device : devices)
      identities[++number == 1 ? kind : fmt::format("{} #{}", kind, number)] = device.second;
  }
  return identities;
}

Profile profile_of(const ManifestData& manifest, const Selector& selector) {
  Profile profile;
  for (const auto& [identity, id] : device_identities(manifest)) {
    if (!selector.selects(id)) continue;
    const auto& device = manifest.devices.at(id);
    auto& entries = profile[identity];
    for (const auto& [fact_id, fact] : device.facts) {
      if (manifest.catalog.find(fact_id)->noisy) continue;
      entries.emplace_hint(entries.end(), fact_id.text(),
                           ProfileEntry{fact.text(), false, !fact.value && fact.unknown.transient});
    }
    for (const auto& [quirk, record] : device.verdicts) {
      entries[quirk.text()] = {std::string(name_of(record.verdict.state)), true,
                               record.verdict.transient};
    }
  }
  return profile;
}

std::vector<Difference> differences(const Profile& before, const Profile& after) {
  std::array<std::vector<Difference>, 3> ranked;
  for (const auto& device : after) {
    if (!before.contains(device.first))
      ranked[0].push_back({device.first, "no such device", "a device"});
  }
  for (const auto& [identity, old_entries] : before) {
    const auto found = after.find(identity);
    if (found == after.end()) {
      ranked[0].push_back({identity, "a device", "no such device"});
      continue;
    }
    const ProfileEntry uncovered{"unknown"};
    std::map<std::string_view, std::pair<const ProfileEntry*, const ProfileEntry*>> pairs;
    for (const auto& [id, entry] : old_entries) pairs[id] = {&entry, &uncovered};
    for (const auto& [id, entry] : found->second)
      pairs.try_emplace(id, &uncovered, nullptr).first->second.second = &entry;
    for (const auto& [id, pair] : pairs) {
      const auto& [old_one, new_one] = pair;
      if (old_one->value == new_one->value || old_one->transient || new_one->transient) continue;
      const auto shown = [](const std::string& value) { return value.empty() ? "(empty)" : value; };
      ranked.at(old_one->is_quirk || new_one->is_quirk ? 1 : 2)
          .push_back(
              {fmt::format("{}: {}", identity, id), shown(old_one->value), shown(new_one->value)});
    }
  }
  for (const std::size_t rank : {1U, 2U})
    ranked[0].insert(ranked[0].end(), ranked.at(rank).begin(), ranked.at(rank).end());
  return ranked[0];
}

}  // namespace hwquirk
