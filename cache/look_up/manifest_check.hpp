// Whether what a stored run depended on is still so.
#pragma once

#include "cache/look_up/differences.hpp"
#include "cache/subject.hpp"

namespace assay {

enum class Effort : std::uint8_t { first_differences, all_differences };

/// Empty if the entry's manifest holds.
Differences check_manifest(const Subject& subject, const Entry& entry, Effort effort);

/// The names in a folder, as a `Listing` of it would have them now.
std::vector<FolderEntry> current_entries(const Subject& subject, const Listing& listing, const FileStatus& status);

/// Remembers, for this workspace, the stamps under which a section's facts and then its listings were last true.
void remember_stamps(const CacheContext& context, const Digest& section, const std::vector<Stamp>& stamps);

}  // namespace assay
