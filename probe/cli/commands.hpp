#pragma once

#include <optional>
#include <string>
#include <vector>

#include "probe/report/document.hpp"
#include "probe/report/exports.hpp"
#include "probe/runner/reporter.hpp"
#include "quirks/manifest.hpp"

namespace hwquirk {

enum class Exit { yes = 0, no = 1, error = 2, unknown = 3, skipped = 77 };

using Paths = std::vector<std::string>;

struct ProbeRequest {
  std::string output;
  std::string device = "all";
  std::string target;
  std::vector<std::string> areas;
  Paths site_rules;
  ProbeOptions options;
  bool redact = false;
};

Exit probe_command(const ProbeRequest& request);
Exit check_command(const std::string& file);

// Where answers come from.
struct Source {
  std::string manifest;
  std::string device;
  Paths site_rules;

  [[nodiscard]] Selector selector(const char* by_default = "cpu") const {
    return Selector(device.empty() ? by_default : device);
  }
  // Empty for the cache.
  [[nodiscard]] std::string file(const Selector& selector) const;
  // Probes on a miss.
  [[nodiscard]] ManifestData read(const Selector& selector) const;
};

Exit has_command(const Source& source, const std::string& id, std::optional<State> if_unknown);
Exit get_command(const Source& source, const std::string& id);
Exit explain_command(const Source& source, const std::string& id);
Exit export_command(const Source& source, ExportFormat format, const std::string& output);

struct RunRequest {
  std::vector<std::string> skip_if;
  std::vector<std::string> xfail_if;
  std::vector<std::string> needs;
  std::vector<std::string> command;
};

Exit run_command(const Source& source, const RunRequest& request);

Exit report_command(const Source& source, const Paths& files, ReportFormat format,
                    const std::string& output);
Exit judge_command(const std::string& file, const Paths& site_rules, const std::string& output);
Exit diff_command(const std::string& before, const std::string& after, const Paths& site_rules);
Exit merge_command(const Paths& files, const Paths& site_rules, const std::string& output);

struct ListRequest {
  std::vector<std::string> words;
  std::string area;
  std::string severity;
  std::string basis;
  bool facts = false;
};

Exit db_list_command(const Source& source, const ListRequest& request);
Exit db_check_command(const Paths& files, const Paths& site_rules);
Exit db_reference_command();

}  // namespace hwquirk
