// What `assay cache` does to a store. Each is safe while runs use it: at worst they miss.
#pragma once

#include "stores/cache/cache_store.hpp"

namespace assay {

struct Upkeep {
  std::uint64_t entries_removed = 0;
  std::uint64_t bytes_freed = 0;
  std::uint64_t stray_files = 0;
  bool index_damaged = false;
};

/// Applies the limits as they are now, evicts what has not been used for `unused_for`, and compacts the index.
Upkeep prune_store(CacheStore& store, std::optional<Duration> unused_for);

/// Removes every entry, log, memo and counter.
Upkeep clear_store(CacheStore& store);

/// Reads every record, blob and log, and removes what is damaged.
Upkeep check_store(CacheStore& store);

}  // namespace assay
