// The reading side of the cache. Only the probe writes it.
#pragma once

#include <sys/stat.h>

#include <optional>
#include <string>

#include "quirks/manifest.hpp"

namespace hwquirk {

// Empty if neither HWQUIRK_CACHE_DIR, XDG_CACHE_HOME nor HOME names a folder.
std::string cache_path(Api api, const Fingerprint& fingerprint);

// Whoever else can write the folder still cannot make a file that passes this test.
bool is_trusted(const struct stat& file);

// Judged by today's rules. An entry that is damaged, or that others could have written, is a miss.
std::optional<ManifestData> read_cache(Api api, const Fingerprint& fingerprint);

// On a miss, a manifest with no devices that says why.
ManifestData cached_manifest_of_this_job(Api api);

}  // namespace hwquirk
