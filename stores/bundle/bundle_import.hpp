// Merges bundles into a cache. Nothing in them is trusted, and all are checked before the first is let in.
#pragma once

#include <string>
#include <vector>

#include "stores/bundle/format.hpp"
#include "stores/cache/cache_store.hpp"

namespace assay {

struct ImportedBundle {
  std::string path;
  std::size_t entries = 0;
  bool is_signed = false;  ///< By whom is known only if the terms have a key.
};

/// "-" is standard input. If any is refused, this throws an `Error` that names it and says why, and the cache is as it
/// was.
std::vector<ImportedBundle> import_bundles(CacheStore& store, const std::vector<std::string>& paths,
                                           const BundleTerms& terms);

}  // namespace assay
