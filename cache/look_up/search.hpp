// The two-step look-up: the declared key leads to a few manifests, and one that still holds leads to a result.
#pragma once

#include "cache/look_up/key.hpp"
#include "cache/look_up/manifest_check.hpp"
#include "cache/outputs/restore.hpp"
#include "stores/log.hpp"

namespace assay {

/// Every byte of it has been proven.
struct Found {
  EntryHead head;
  Entry entry;
  RestorePlan plan;
  LogReader log;
};

struct SearchResult {
  std::optional<Found> found;
  Differences differences;  ///< Otherwise: from the nearest entry. Never empty.
};

/// Changes nothing in the workspace.
SearchResult find_result(const JobScope& scope, const DeclaredKey& key, const Footprint& footprint, Effort effort);

/// The entries that speak for the job's inputs as they are now.
std::vector<EntryHead> matching_heads(const JobScope& scope, const DeclaredKey& key, const Footprint& footprint);

}  // namespace assay
