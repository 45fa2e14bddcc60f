// Stands in for linux/ on systems that the probe does not run on.
#include "quirks/cache.hpp"

namespace hwquirk {

ManifestData cached_manifest_of_this_job(Api /*api*/) {
  ManifestData none;
  none.missing_because = "probing is Linux-only, and HWQUIRK_MANIFEST is not set";
  return none;
}

}  // namespace hwquirk
