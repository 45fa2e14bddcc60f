// The commands that read manifests of any machine.
#include <filesystem>

#include "probe/cli/commands.hpp"
#include "probe/fleet/classes.hpp"
#include "probe/fleet/pool.hpp"
#include "probe/report/reports.hpp"
#include "probe/system/output.hpp"
#include "quirks/files.hpp"
#include "quirks/judge.hpp"
#include "quirks/manifest_json.hpp"
#include "quirks/site_rules.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

Paths manifests_in(const Paths& paths) {
  auto files = files_or_folders(paths, ".json");
  if (files.empty()) fail("{}: there is no *.json file here", fmt::join(paths, ", "));
  return files;
}

}  // namespace

Exit report_command(const Source& source, const Paths& files, ReportFormat format,
                    const std::string& output) {
  const auto selector = source.selector("all");
  auto paths = files;
  if (!source.manifest.empty()) paths.push_back(source.manifest);
  if (paths.size() <= 1 && (paths.empty() || !std::filesystem::is_directory(paths.front()))) {
    const Source one{paths.empty() ? "" : paths.front(), "", source.site_rules};
    write_output(output, render(machine_report(one.read(selector), selector), format));
    return Exit::yes;
  }
  const auto fleet = read_fleet(manifests_in(paths), read_site_rules(source.site_rules), selector);
  for (const auto& problem : fleet.damaged) print_notice(problem);
  write_output(output, render(fleet_report(fleet), format));
  return fleet.damaged.empty() ? Exit::yes : Exit::error;
}

Exit judge_command(const std::string& file, const Paths& site_rules, const std::string& output) {
  auto manifest = load_manifest(file);
  if (manifest.is_pool())
    fail("{}: a pool cannot be judged; judge the manifests that went into it, and merge again",
         file);
  const auto site = read_site_rules(site_rules);
  judge(manifest, builtin_database());
  write_output(output, to_json(with_site_rules(std::move(manifest), site)));
  return Exit::yes;
}

Exit diff_command(const std::string& before, const std::string& after, const Paths& site_rules) {
  const auto site = read_site_rules(site_rules);
  const auto profile = [&](const std::string& file) {
    return profile_of(with_site_rules(load_manifest(file), site), Selector("all"));
  };
  const auto old_profile = profile(before);
  std::string lines;
  for (const auto& change : differences(old_profile, profile(after))) {
    lines +=
        printable(fmt::format("{}: {} -> {}", change.subject, change.before, change.after)) + '\n';
  }
  print(lines);
  return lines.empty() ? Exit::yes : Exit::no;
}

Exit merge_command(const Paths& files, const Paths& site_rules, const std::string& output) {
  const auto site = read_site_rules(site_rules);
  auto members = manifests_in(files);
  // An earlier result in the folder would keep a repaired machine's quirks for good.
  std::erase_if(members, [&](const std::string& file) {
    std::error_code no_such_file;
    return std::filesystem::equivalent(file, output, no_such_file) &&
           std::ranges::count(files, file) == 0 && load_manifest(file).is_pool();
  });
  if (members.empty())
    fail("{}: there is no *.json file here but the output", fmt::join(files, ", "));
  write_output(output, to_json(pool_of_files(members, site)));
  return Exit::yes;
}

}  // namespace hwquirk
