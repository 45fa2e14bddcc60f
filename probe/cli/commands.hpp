#pragma once

#include <optional>
#include <string>
#include <vector>

#include "probe/runner/reporter.hpp"
#include "quirks/manifest.hpp"

namespace hwquirk {

enum class Exit { yes = 0, no = 1, error = 2, unknown = 3 };

struct ProbeRequest {
  std::string output;
  std::string device = "all";
  std::string target;
  std::vector<std::string> areas;
  ProbeOptions options;
  bool redact = false;
};

struct QueryRequest {
  std::string id;
  std::string manifest;
  std::string device = "cpu";
};

struct ReportRequest {
  std::vector<std::string> files;
  std::string output = "-";
  std::string device = "all";
};

Exit probe_command(const ProbeRequest& request);
Exit has_command(const QueryRequest& request, std::optional<State> if_unknown);
Exit get_command(const QueryRequest& request);
Exit explain_command(const QueryRequest& request);
Exit check_command(const std::string& file);
Exit report_command(const ReportRequest& request);

}  // namespace hwquirk
