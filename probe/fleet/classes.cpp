#include "probe/fleet/classes.hpp"

#include <algorithm>
#include <filesystem>
#include <mutex>
#include <unordered_map>

#include "probe/system/parallel.hpp"
#include "quirks/manifest_json.hpp"
#include "quirks/site_rules.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

class Sorter {
 public:
  void add(const std::string& file, ManifestData manifest, const Selector& selector) {
    auto profile = profile_of(manifest, selector);
    std::string signature;
    for (auto& [device, entries] : profile) {
      // These tell apart machines that are alike in every way that matters.
      for (const char* id : {"device.uuid", "device.pci_address"}) entries.erase(id);
      for (const auto& [id, entry] : entries)
        signature.append(id)
            .append(1, entry.transient ? '~' : '=')
            .append(entry.value)
            .append(1, '\0');
      signature += device;
    }
    const auto stem = std::filesystem::path(file).stem().string();
    auto name = stem == manifest.host || manifest.host == "redacted"
                    ? stem
                    : fmt::format("{} ({})", manifest.host, stem);
    const std::pair key(std::hash<std::string>()(signature), digest(signature));

    const std::scoped_lock lock(mutex_);
    auto& group = classes_[key];
    group.machines.push_back(std::move(name));
    if (group.machines.size() > 1) return;
    fleet_.quirks.merge(manifest.quirks);
    for (const auto& [device, entries] : profile) {
      for (const auto& [id, entry] : entries) {
        const auto [known, fresh] =
            places_.emplace(fmt::format("{}\n{}\n{}{}", device, id, entry.transient, entry.value),
                            fleet_.answers.size());
        if (fresh) fleet_.answers.push_back({device, id, entry});
        group.answers.push_back(known->second);
      }
    }
  }

  void reject(std::string message) {
    const std::scoped_lock lock(mutex_);
    fleet_.damaged.push_back(std::move(message));
  }

  Fleet fleet() && {
    for (auto& entry : classes_) {
      std::ranges::sort(entry.second.machines);
      fleet_.classes.push_back(std::move(entry.second));
    }
    std::ranges::sort(fleet_.classes, [](const auto& a, const auto& b) {
      return a.machines.size() != b.machines.size() ? a.machines.size() > b.machines.size()
                                                    : a.machines < b.machines;
    });
    std::ranges::sort(fleet_.damaged);
    return std::move(fleet_);
  }

 private:
  std::mutex mutex_;
  Fleet fleet_;
  std::map<std::pair<std::size_t, std::string>, MachineClass> classes_;
  std::unordered_map<std::string, std::uint32_t> places_;
};

}  // namespace

Profile Fleet::profile(const MachineClass& group) const {
  Profile whole;
  for (const auto place : group.answers)
    whole[answers[place].device].emplace(answers[place].id, answers[place].entry);
  return whole;
}

Fleet read_fleet(const std::vector<std::string>& files, const Database& site,
                 const Selector& selector) {
  Sorter sorter;
  in_parallel(files.size(), [&](std::size_t index) {
    try {
      sorter.add(files[index], with_site_rules(load_manifest(files[index]), site), selector);
    } catch (const std::exception& error) {
      sorter.reject(error.what());
    }
  });
  return std::move(sorter).fleet();
}

}  // namespace hwquirk
