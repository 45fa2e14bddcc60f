// libFuzzer's entry for each parser of this project. PARSER names one.
#include <cstring>

#include "probe/gpu/analysis/compiled_code.hpp"
#include "probe/gpu/analysis/elf_image.hpp"
#include "quirks/files.hpp"
#include "quirks/judge.hpp"
#include "quirks/linux/affinity.hpp"
#include "quirks/linux/cgroup.hpp"
#include "quirks/manifest_json.hpp"
#include "quirks/site_rules.hpp"
#include "quirks/skip.hpp"
#include "quirks/text.hpp"
#include "tests/unit/file_tree.hpp"

namespace hwquirk {
namespace {

void versions(const std::string& text) {
  const auto middle = text.find('\n');
  const Version a(text.substr(0, middle));
  const Version b(text.substr(middle + 1));
  if (a.compare(b) != -b.compare(a) || a != Version(a.text())) std::abort();
  parse_need(text, FactType::version);
}

void rules(const std::string& text) {
  Database site;
  site.add_file(text, "site.toml");
  ManifestData manifest;
  manifest.devices[{}].facts = {{"device.name", measured("EPYC")},
                                {"device.driver_version", measured("4.4")}};
  with_site_rules(manifest, site);
}

void cgroups(const std::string& text) {
  auto parts = split(text, "|");
  parts.resize(5);
  // The mount point is fixed, so that no input leads outside the tree.
  if (text.find("..") != std::string::npos) return;
  const FileTree tree({{"proc/self/cgroup", std::string(parts[0])},
                       {"proc/self/mountinfo", std::string(parts[1])},
                       {"c/cpu.max", std::string(parts[2])},
                       {"c/cpu.cfs_quota_us", std::string(parts[3])},
                       {"c/cpu.cfs_period_us", std::string(parts[4])},
                       {"c/pids.max", std::string(parts[3])},
                       {"c/pids.current", std::string(parts[4])}});
  read_cgroup_limits(tree.root());
  parse_cpu_list(parts[2]);
}

void code_objects(const std::string& text) {
  const gpu::ElfImage image(text);
  static_cast<void>(image.missing_function());
  static_cast<void>(image.amd_code_of("k"));
  try {
    gpu::root_lowering(gpu::inspect_ptx({"", text, text}, "k"));
  } catch (const gpu::Refused&) {  // NOLINT(bugprone-empty-catch): a refusal is right.
  }
}

// A child's line is a piece of a manifest, and a runner's is a whole one.
void protocol(const std::string& text) {
  if (text.find("\"format\"") != std::string::npos) {
    to_json(parse_manifest(text, "m.json"));
    return;
  }
  const auto [id, fact] = fact_from_line(text);
  fact_from_line(fact_to_line(id, fact));
}

}  // namespace
}  // namespace hwquirk

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace hwquirk;  // NOLINT(google-build-using-namespace)
  static auto* const parser = std::map<std::string_view, void (*)(const std::string&)>{
      {"versions", versions},
      {"rules", rules},
      {"cgroups", cgroups},
      {"code_objects", code_objects},
      {"protocol", protocol}}.at(environment("PARSER"));
  try {
    parser({data, size});
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a clear error is right.
  }
  return 0;
}
