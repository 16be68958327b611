// Walks the tree for the paths that globs match.
#pragma once

#include "cache/disk/scan.hpp"

namespace assay {

/// Gives the folders, the unmatched globs, and the files by path alone.
Scan walk_globs(const Disk& disk, const ScanRules& rules);

}  // namespace assay
