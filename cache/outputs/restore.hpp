// Swaps a job's own files for those of a stored result.
#pragma once

#include "cache/footprint/footprint.hpp"
#include "cache/job_scope.hpp"
#include "cache/rules/differences.hpp"

namespace assay {

struct RestorePlan {
  std::vector<FileSnapshot> present;  ///< One for each of the entry's outputs.
  std::vector<std::size_t> writes;    ///< Of those, the ones that are not right yet.
  std::vector<MadeFile> removals;     ///< Sorted. A folder goes only if it ends up empty.

  /// Files of the user's that stand in the way. With any, the job has to run.
  Differences obstacles;

  [[nodiscard]] bool changes_files() const { return !writes.empty() || !removals.empty(); }
};

/// Compares the disk with the entry. Changes nothing.
RestorePlan plan_restore(const JobScope& scope, const Footprint& footprint, const Entry& entry);

/// Whether every byte that the plan will need is there and sound.
bool verify_blobs(const BlobStore& store, const Entry& entry, const RestorePlan& plan);

/// Gives the files that the job has made once it is done.
std::vector<MadeFile> carry_out(const JobScope& scope, const Footprint& footprint, const Entry& entry,
                                RestorePlan plan);

/// For a dry run: notes what `carry_out` would do.
void simulate(DryRunOverlay& overlay, const Entry& entry, const RestorePlan& plan);

/// Removes sorted paths, each only if it is as it was seen. What a tool reads goes first, since it may vouch for the
/// rest.
void remove_files(const Disk& disk, const std::vector<MadeFile>& files);

}  // namespace assay
