// A site's own entries and overrides. They lie on top of a manifest, and never enter the cache.
#pragma once

#include "quirks/rules.hpp"

namespace hwquirk {

// A folder stands for its *.toml files, in order of name. Throws Error.
Database read_rule_files(const std::vector<std::string>& paths);

// Those that HWQUIRK_DB lists, then these.
std::vector<std::string> site_rule_paths(const std::vector<std::string>& more);
inline Database read_site_rules(const std::vector<std::string>& more) {
  return read_rule_files(site_rule_paths(more));
}

// A site entry replaces one of the same id. Overrides in the manifest that have expired are undone.
ManifestData with_site_rules(ManifestData manifest, const Database& site);

}  // namespace hwquirk
