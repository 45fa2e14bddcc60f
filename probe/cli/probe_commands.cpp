// probe and check: the commands that look at this machine.
#include <algorithm>
#include <filesystem>

#include "probe/cached_probe.hpp"
#include "probe/cli/commands.hpp"
#include "probe/report/text.hpp"
#include "probe/system/output.hpp"
#include "quirks/linux/fingerprint.hpp"
#include "quirks/manifest_json.hpp"
#include "quirks/site_rules.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

// A part that belongs to an area counts only if the manifest covers that area.
std::string changes(std::string_view label, Api api, const DeviceRecord& then) {
  const auto target = then.fingerprint.find("target");
  const auto now = fingerprint_of(api, target == then.fingerprint.end() ? "" : target->second);
  std::map<std::string, std::pair<std::string, std::string>> parts;
  for (const auto& [name, value] : then.fingerprint) parts[name].first = value;
  for (const auto& [name, value] : now) parts[name].second = value;
  std::string lines;
  for (const auto& [name, values] : parts) {
    const CheckId part(name);
    const bool covered =
        !part.well_formed() || std::ranges::any_of(then.checks, [&](const auto& check) {
          return check.first.area() == part.area();
        });
    if (!covered || values.first == values.second) continue;
    lines += printable(fmt::format("{}: {} changed from '{}' to '{}'", label, name, values.first,
                                   values.second)) +
             '\n';
  }
  return lines;
}

void redact(ManifestData& manifest) {
  manifest.host = "redacted";
  for (auto& entry : manifest.devices) {
    const auto uuid = entry.second.facts.find("device.uuid");
    if (uuid != entry.second.facts.end()) uuid->second = unmeasured(lasting("redacted"));
  }
}

StoredProbe probe(const ProbeRequest& request, const Selector& selector) {
  const auto wanted = checks_in_areas(selector, request.areas);
  StoredProbe whole{{}, request.output};
  for (const Api api : all_apis) {
    if (!selector.selects(api)) continue;
    const Subject subject{api, request.target};
    StoredProbe part;
    if (request.output.empty()) {
      part = probe_into_cache(subject, wanted, request.options);
      // Each API has an entry of its own.
      whole.path = whole.path.empty()
                       ? part.path
                       : std::filesystem::path(part.path).parent_path().string() + '/';
    } else {
      measure(part.manifest, subject, fingerprint_of(api, request.target), wanted, request.options);
    }
    absorb(whole.manifest, std::move(part.manifest));
  }
  auto& devices = whole.manifest.devices;
  std::erase_if(devices, [&](const auto& device) { return !selector.selects(device.first); });
  if (devices.empty() && whole.manifest.apis_without_devices.empty()) {
    fail("there is no device {}: `hwquirk probe --only identity` lists them", selector.text());
  }
  return whole;
}

}  // namespace

Exit probe_command(const ProbeRequest& request) {
  if (!request.target.empty() && request.device != "hip" && request.device != "cuda") {
    fail("--target needs --device hip or --device cuda");
  }
  const auto site = read_site_rules(request.site_rules);
  auto probed = probe(request, Selector(request.device));
  probed.manifest = with_site_rules(std::move(probed.manifest), site);
  if (request.redact) redact(probed.manifest);
  if (!request.output.empty()) write_output(request.output, to_json(probed.manifest));
  if (probed.path != "-" && probed.path != "/dev/stdout") {
    // The manifest is written, so the probe has succeeded even if nobody is reading.
    write_all(STDOUT_FILENO, summary_text(probed.manifest, probed.path,
                                          request.output.empty() && request.target.empty()));
  }
  return Exit::yes;
}

Exit check_command(const std::string& file) {
  const auto manifest = load_manifest(file);
  if (manifest.is_pool())
    fail("{}: a pool describes no one machine; check the manifests that went into it", file);
  if (manifest.devices.empty() && manifest.apis_without_devices.empty()) {
    fail("{}: the manifest has no devices", file);
  }
  std::string lines;
  for (const auto& [id, device] : manifest.devices) lines += changes(id.text(), id.api, device);
  for (const auto& [api, empty] : manifest.apis_without_devices) {
    lines += changes(name_of(api), api, {empty.fingerprint});
  }
  print(lines.empty() ? printable(file) + " still describes this machine and job\n" : lines);
  return lines.empty() ? Exit::yes : Exit::no;
}

}  // namespace hwquirk
