#include "probe/cached_probe.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include "probe/runner/progress.hpp"
#include "probe/runner/runner.hpp"
#include "probe/system/output.hpp"
#include "quirks/cache.hpp"
#include "quirks/files.hpp"
#include "quirks/linux/descriptor.hpp"
#include "quirks/linux/fingerprint.hpp"
#include "quirks/manifest_json.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

constexpr Nanos longest_wait_for_another_probe = 120s;

// The kernel drops the lock when its holder dies. Without one, the worst case is a second probe.
Descriptor lock_entry(const std::string& path) {
  if (path.empty()) return {};
  std::error_code ignored;
  const auto mask = umask(S_IWGRP | S_IWOTH);  // A folder that others can write is not trusted.
  umask(mask | S_IWGRP | S_IWOTH);
  std::filesystem::create_directories(std::filesystem::path(path).parent_path(), ignored);
  umask(mask);
  Descriptor lock(open((path + ".lock").c_str(), O_CREAT | O_RDWR | O_CLOEXEC | O_NOFOLLOW, 0600));
  const auto give_up_at = kernel_now() + longest_wait_for_another_probe;
  while (flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK &&
         kernel_now() < give_up_at) {
    show_progress("waiting for another probe of this machine");
    sleep_for(20ms);
  }
  clear_progress();
  return lock;
}

// Every query reads the entry, and the release that reads it has the other APIs' texts built in.
ManifestData only_for(Api api, ManifestData manifest) {
  const auto all = std::exchange(manifest.catalog, {});
  for (const auto& declaration : all.declarations()) {
    if (declaration.applies_to.contains(api)) manifest.catalog.add(declaration);
  }
  std::erase_if(manifest.quirks,
                [&](const auto& quirk) { return !quirk.second.applies_to.contains(api); });
  return manifest;
}

void store(const std::string& path, const ManifestData& manifest) {
  if (path.empty()) fail("there is no cache folder: set HWQUIRK_CACHE_DIR or HOME");
  replace_file(path, to_json(manifest), 0644);  // Whatever the umask: writable means untrusted.
  struct stat status {};
  if (stat(path.c_str(), &status) == 0 && !is_trusted(status)) {
    fail(
        "{}: this file system gives the entry to another user or lets others write it; set "
        "HWQUIRK_CACHE_DIR elsewhere",
        path);
  }
}

using DueChecks = std::set<std::pair<DeviceId, CheckId>>;

// Reads the entry's own declarations, which its fingerprint ties to this release's.
DueChecks checks_due(const ManifestData& manifest, const Selector& selector) {
  const auto now = wall_clock_now();
  DueChecks due;
  for (const auto& [id, device] : manifest.devices) {
    if (!selector.selects(id)) continue;
    for (const auto& declaration : manifest.catalog.declarations()) {
      if (!declaration.applies_to.contains(id.api) || declaration.check == runner_check) continue;
      const auto check = device.checks.find(declaration.check);
      if (check == device.checks.end() || retry_is_due(check->second, now)) {
        due.emplace(id, declaration.check);
      }
    }
  }
  return due;
}

// A driver can fail to list its GPU for a while, so where there is one, that is not kept for good.
bool may_have_missed_a_gpu(const ManifestData& manifest, const Fingerprint& fingerprint,
                           const std::string& path) {
  constexpr std::chrono::seconds trusted_for = 5min;
  const auto access = fingerprint.find("gpu_access");
  struct stat entry {};
  return access != fingerprint.end() && !access->second.empty() &&
         std::ranges::all_of(manifest.devices,
                             [](const auto& device) { return is_software(device.second.facts); }) &&
         stat(path.c_str(), &entry) == 0 &&
         wall_clock_now() > Timestamp(std::chrono::seconds(entry.st_mtime)) + trusted_for;
}

}  // namespace

bool retry_is_due(const CheckRecord& check, Timestamp now) {
  if (check.unsettled_runs == 0) return false;
  const auto pause =
      std::min<std::chrono::seconds>(5s * (1 << std::min(check.unsettled_runs - 1, 10)), 1h);
  return now < check.measured_at || now >= check.measured_at + pause;
}

ManifestData cached_or_probed(Api api, const Selector& selector) {
  const auto fingerprint = fingerprint_of(api);
  auto cached = read_cache(api, fingerprint);
  const auto path = cache_path(api, fingerprint);
  DueChecks due;
  const auto is_complete = [&] {
    due = cached ? checks_due(*cached, selector) : DueChecks{};
    return cached && due.empty() && !may_have_missed_a_gpu(*cached, fingerprint, path);
  };
  if (is_complete()) return *std::move(cached);

  const auto lock = lock_entry(path);
  cached = read_cache(api, fingerprint);  // The lock's last holder may have filled it.
  if (is_complete()) return *std::move(cached);
  auto manifest = std::move(cached).value_or(ManifestData{});
  const auto wanted = [&](DeviceId device, const CheckId& check) {
    return due.contains({device, check}) ||
           (selector.selects(device) && !manifest.devices.at(device).checks.contains(check));
  };
  measure(manifest, {api}, fingerprint, wanted, {});
  try {
    store(path, only_for(api, manifest));
  } catch (const Error& error) {
    print_notice(fmt::format("not cached, so the next query will probe again: {}", error.what()));
  }
  return manifest;
}

std::string cached_file_for(const Selector& selector) {
  auto path = cache_path(Api::cpu, fingerprint_of(Api::cpu));
  if (path.empty()) return {};
  struct stat status {};
  const auto is_usable = [&] { return lstat(path.c_str(), &status) == 0 && is_trusted(status); };
  if (selector.text() == name_of(Api::cpu)) return is_usable() ? path : "";

  auto whole = cached_or_probed(Api::cpu, Selector("cpu"));
  Fingerprint parts{{"cpu", path}};
  for (const Api api : all_apis) {
    if (api == Api::cpu || !selector.selects(api)) continue;
    absorb(whole, cached_or_probed(api, selector));
    parts.emplace(name_of(api), cache_path(api, fingerprint_of(api)));
  }
  path = cache_path(Api::cpu, parts) + ".run";
  const auto text = to_json(whole);
  try {
    if (!is_usable() || read_file(path, max_manifest_bytes) != text) replace_file(path, text, 0644);
  } catch (const Error&) {
    return {};
  }
  return path;
}

StoredProbe probe_into_cache(const Subject& subject, const CheckFilter& wanted,
                             const ProbeOptions& options) {
  const auto fingerprint = fingerprint_of(subject.api, subject.target);
  const auto path = cache_path(subject.api, fingerprint);
  const auto lock = lock_entry(path);
  auto manifest = read_cache(subject.api, fingerprint).value_or(ManifestData{});
  measure(manifest, subject, fingerprint, wanted, options);
  store(path, only_for(subject.api, manifest));
  return {std::move(manifest), path};
}

}  // namespace hwquirk
