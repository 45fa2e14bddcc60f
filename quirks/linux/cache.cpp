#include "quirks/cache.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "quirks/embedded.hpp"
#include "quirks/files.hpp"
#include "quirks/judge.hpp"
#include "quirks/linux/descriptor.hpp"
#include "quirks/linux/fingerprint.hpp"
#include "quirks/manifest_json.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

std::string cache_folder() {
  if (const auto own = environment("HWQUIRK_CACHE_DIR"); !own.empty()) return std::string(own);
  // The XDG specification has a relative path ignored.
  if (const auto xdg = environment("XDG_CACHE_HOME"); xdg.starts_with('/')) {
    return fmt::format("{}/hwquirk", xdg);
  }
  const auto home = environment("HOME");
  return home.empty() ? "" : fmt::format("{}/.cache/hwquirk", home);
}

bool only_ours_to_write(const struct stat& file) {
  return (file.st_uid == geteuid() || file.st_uid == 0) &&
         (file.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

std::optional<std::string> read_trusted(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  struct stat status {};
  if (!file.is_open() || fstat(file.get(), &status) != 0 || !is_trusted(status) ||
      std::cmp_greater(status.st_size, max_manifest_bytes)) {
    return std::nullopt;
  }
  std::string content(static_cast<std::size_t>(status.st_size), '\0');
  if (read(file.get(), content.data(), content.size()) != status.st_size) return std::nullopt;
  return content;
}

// A command would run what `probe --only` left out. So that is no lasting gap, and skips no test.
bool mark_checks_not_run(ManifestData& manifest) {
  bool marked = false;
  for (auto& device : manifest.devices) {
    auto& facts = device.second.facts;
    manifest.catalog.each_fact([&](const FactId& id, const Declaration& declaration) {
      if (!declaration.applies_to.contains(device.first.api) || facts.contains(id)) return;
      facts[id] = unmeasured(transient("the cached probe left it out"));
      marked = true;
    });
  }
  return marked;
}

// SpecLockMap is a bit in a register that no file shows, and that a reboot sets back.
// Returns whether the answer was of another boot or machine, and has been dropped.
bool forget_speclockmap(DeviceRecord& device) {
  const FactId fact("pmu.speclockmap_enabled");
  const auto& record = fact_in(device.facts, fact);
  if (!record.value || record.evidence_says("boot", current_boot())) return false;
  device.checks.erase("pmu.defects");
  device.facts[fact] = unmeasured(transient("it was measured in another boot"));
  return true;
}

}  // namespace

bool is_trusted(const struct stat& file) {
  return S_ISREG(file.st_mode) && only_ours_to_write(file);
}

std::string cache_path(Api api, const Fingerprint& fingerprint) {
  auto folder = cache_folder();
  if (folder.empty()) return {};
  // Where others can write, this user keeps to a folder of its own.
  if (struct stat status{}; stat(folder.c_str(), &status) == 0 && !only_ours_to_write(status))
    folder += fmt::format("/user-{}", geteuid());
  std::string parts;
  for (const auto& [name, value] : fingerprint) parts += fmt::format("{}={}\n", name, value);
  // Users who share a folder neither trust nor can replace each other's entries.
  return fmt::format("{}/{}-{}-{}.json", folder, name_of(api), geteuid(), digest(parts));
}

std::optional<ManifestData> read_cache(Api api, const Fingerprint& fingerprint) {
  const auto path = cache_path(api, fingerprint);
  auto text = read_trusted(path);
  if (!text) return std::nullopt;
  try {
    auto manifest = parse_manifest(*std::move(text), path);
    const auto device = manifest.devices.find({api});
    const auto empty = manifest.apis_without_devices.find(api);
    if ((device == manifest.devices.end() || device->second.fingerprint != fingerprint) &&
        (empty == manifest.apis_without_devices.end() ||
         empty->second.fingerprint != fingerprint)) {
      return std::nullopt;
    }
    const bool forgot = device != manifest.devices.end() && forget_speclockmap(device->second);
    if (forgot || manifest.rules_digest != embedded::quirks_digest())
      judge(manifest, builtin_database());
    return manifest;
  } catch (const Error&) {
    return std::nullopt;
  }
}

ManifestData cached_manifest_of_this_job(Api api) {
  if (auto cached = read_cache(api, fingerprint_of(api))) {
    if (mark_checks_not_run(*cached)) judge(*cached, builtin_database());
    return *std::move(cached);
  }
  ManifestData none;
  none.missing_because =
      fmt::format("no manifest is cached for this machine and job: run `hwquirk probe --device {}`",
                  name_of(api));
  return none;
}

}  // namespace hwquirk
