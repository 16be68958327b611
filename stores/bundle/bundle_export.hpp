// Writes entries of a cache as a bundle.
#pragma once

#include <string>
#include <vector>

#include "stores/bundle/format.hpp"
#include "stores/bundle/stream.hpp"
#include "stores/cache/cache_store.hpp"

namespace assay {

struct ExportedBundle {
  std::size_t entries = 0;
  std::uint64_t bytes = 0;            ///< Compressed.
  std::vector<std::string> left_out;  ///< For each entry that an import would refuse, its job and why.
};

/// `wanted` has the most recently used first, as `CacheStore::heads` gives them.
ExportedBundle write_bundle(CacheStore& store, const std::vector<EntryHead>& wanted, const BundleTerms& terms,
                            const ByteSink& sink);

/// A reader sees the old file or the whole new one. A pipe or a device is written to as it is, and "-" is
/// standard output.
ExportedBundle export_bundle(CacheStore& store, const std::vector<EntryHead>& wanted, const BundleTerms& terms,
                             const std::string& path);

}  // namespace assay
