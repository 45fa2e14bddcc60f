// The writing side of the cache.
#pragma once

#include "probe/measure.hpp"

namespace hwquirk {

// Whether a check that hung or left a transient unknown should run again: after 5 s, doubling
// with each such run, up to an hour.
bool retry_is_due(const CheckRecord& check, Timestamp now);

// The cached manifest of one API. What the selected devices lack is measured first. If the cache
// cannot be written, that is said on standard error and the answers still come.
ManifestData cached_or_probed(Api api, const Selector& selector);

// A file in the cache with the CPU's answers and the selected devices'. Empty if none can be
// written.
std::string cached_file_for(const Selector& selector);

struct StoredProbe {
  ManifestData manifest;
  std::string path;
};

// Measures the wanted checks anew and keeps the rest of the entry. Throws Error if it cannot store.
StoredProbe probe_into_cache(const Subject& subject, const CheckFilter& wanted,
                             const ProbeOptions& options);

}  // namespace hwquirk
