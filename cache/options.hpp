// Where the cache of `assay run` is, and how a run is to use it.
#pragma once

#include <cstdint>
#include <string>

#include "jobs/workspace.hpp"

namespace assay {

enum class CacheUse : std::uint8_t {
  normal,
  refresh,  ///< Run everything, and store it.
  none,     ///< Run everything, and store nothing.
};

struct CacheOptions {
  std::string folder;  ///< Absolute.
  CacheUse use = CacheUse::normal;
  bool read_only = false;   ///< Say what would be restored, and change nothing.
  bool exact_logs = false;  ///< A log that was coloured for a terminal will not do.
};

/// Absolute: what `ASSAY_CACHE_DIR` names, else the configuration's `cache.dir`.
std::string cache_folder(const Workspace& workspace);

/// The folders that Assay keeps for itself, in which nothing is a job's input: this run's cache, and the usual one.
std::vector<std::string> own_folders(const Workspace& workspace, const CacheOptions& options);

}  // namespace assay
