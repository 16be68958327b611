// The two-step look-up: the declared key leads to a few manifests, and one that still holds leads to a result.
#pragma once

#include "cache/look_up/key.hpp"
#include "cache/look_up/manifest_check.hpp"
#include "cache/result_cache.hpp"

namespace assay {

struct Found {
  EntryHead head;
  Entry entry;
  LogReader log;
};

struct SearchResult {
  std::optional<Found> found;  ///< Its outputs are in place by now, or pretended to be in a dry run.
  Differences differences;     ///< Otherwise: from the nearest entry. Never empty.
};

SearchResult search_and_restore(const Subject& subject, const DeclaredKey& key, Effort effort);

}  // namespace assay
