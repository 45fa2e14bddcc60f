// A manifest in memory. data/manifest.schema.json describes the file.
#pragma once

#include <chrono>
#include <map>
#include <string>
#include <vector>

#include "quirks/catalog.hpp"

namespace hwquirk {

using Timestamp = std::chrono::sys_seconds;

// Worst first.
enum class Severity { wrong_result, crash, hang, unsupported, slow, differs };
constexpr auto names_of(Severity /*tag*/) {
  return words("wrong_result", "crash", "hang", "unsupported", "slow", "differs");
}

struct QuirkText {
  std::string summary;
  std::string workaround;
  Severity severity = Severity::differs;
  ApiSet applies_to;
  std::vector<std::string> sources;
  std::string rule;
  bool from_site = false;  // Not stored. It replaces any built-in entry whole.
};

struct VerdictRecord {
  Verdict verdict;
  std::vector<FactId> facts;          // Those that decided it, or that it lacks.
  bool contradicts_identity = false;  // A known block matches, yet the measurement is clean.
  std::string note;
  std::optional<Verdict> overruled;  // What the rule gave, if an override decided.
  std::string expires;               // That override's last day.
};

enum class Outcome { completed, crashed, hung, interrupted };
constexpr auto names_of(Outcome /*tag*/) {
  return words("completed", "crashed", "hung", "interrupted");
}

struct CheckRecord {
  Outcome outcome = Outcome::completed;
  std::chrono::microseconds duration{};
  Timestamp measured_at;
  int unsettled_runs = 0;     // Runs in a row that hung or left a transient unknown.
  std::string cause;          // Of an outcome other than completed.
  std::string earlier_death;  // If it crashed before it hung.
};

// All that can change a device's answers. A key "area.name" matters only to checks of that area.
using Fingerprint = std::map<std::string, std::string>;

struct DeviceRecord {
  Fingerprint fingerprint;
  std::map<CheckId, CheckRecord> checks;
  Facts facts;
  std::map<QuirkId, VerdictRecord> verdicts;
  std::vector<std::string> machines;  // In a pool: those that have this device, sorted.
};

// An API that was probed and has no device.
struct EmptyApi {
  Fingerprint fingerprint;
  std::string reason;
};

struct ManifestData {
  std::string probe_version;
  std::string host;
  std::string rules_digest;
  Catalog catalog;
  std::map<QuirkId, QuirkText> quirks;
  std::map<DeviceId, DeviceRecord> devices;
  std::map<Api, EmptyApi> apis_without_devices;
  std::vector<std::string> machines;  // Only a pool, made by merge, has any. Sorted.

  std::string missing_because;  // Not stored: set on the stand-in for a manifest that is not there.

  [[nodiscard]] bool is_pool() const { return !machines.empty(); }
};

// Adds the devices of another manifest of the same release and rules.
void absorb(ManifestData& whole, ManifestData part);

}  // namespace hwquirk
