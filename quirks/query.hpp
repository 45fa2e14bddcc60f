// Answers from a manifest, over one device or several. The commands and the library share these.
// An id that neither the manifest nor this release knows, or that does not apply, throws Error.
#pragma once

#include <vector>

#include "quirks/manifest.hpp"

namespace hwquirk {

// HWQUIRK_MANIFEST, unless `run` set it to a part of the cache that lacks some of these devices.
// For that, `run` also sets HWQUIRK_HANDED_OVER to its selector, a colon and the same path.
std::string named_manifest(const Selector& selector);

// Null if there is no such id. An older manifest lacks ids that this release has.
const QuirkText* find_quirk(const ManifestData& manifest, const QuirkId& id);
const Declaration* find_fact(const ManifestData& manifest, const FactId& id);

enum class IdKind { fact, quirk, either };
[[noreturn]] void reject_id(const ManifestData& manifest, std::string_view id, IdKind wanted);

bool is_of_this_release(const ManifestData& manifest);

// The APIs that the id applies to. An older manifest may know it of fewer than this release does.
ApiSet apis_of(const ManifestData& manifest, const QuirkId& id);
ApiSet apis_of(const ManifestData& manifest, const FactId& id);

using SelectedDevice = const std::pair<const DeviceId, DeviceRecord>*;
std::vector<SelectedDevice> select_devices(const ManifestData& manifest, const Selector& selector);
// Those of them that a fact or a quirk applies to.
template <class Tag>
std::vector<SelectedDevice> select_devices(const ManifestData& manifest, const Selector& selector,
                                           const Id<Tag>& id);

// Present outranks a transient unknown, that a lasting one, and that absent.
int badness(const Verdict& verdict);

Verdict query_quirk(const ManifestData& manifest, const QuirkId& id, const Selector& selector);

// The answer carries no evidence: that belongs to single devices.
FactRecord query_fact(const ManifestData& manifest, const FactId& id, const Selector& selector);

}  // namespace hwquirk
