// Copies what a job left into the store's blobs.
#pragma once

#include "cache/job_scope.hpp"
#include "sandbox/secrets.hpp"

namespace assay {

struct KeptOutputs {
  std::vector<Output> outputs;
  std::vector<Blob> blobs;
  bool holds_sought = false;
};

struct KeepTerms {
  std::uint64_t log_size = 0;
  std::vector<Secret> secrets;     ///< No file may hold one.
  std::string sought;              ///< A text to look for in the files.
  const Entry* earlier = nullptr;  ///< Its large files are not read again.
};

/// `files` is sorted and has each status. Their content is filled in on the way, so each is read just once.
/// Throws `Refused` for what cannot be restored, does not fit beside the log, or changes meanwhile.
KeptOutputs keep_outputs(const JobScope& scope, const std::vector<FileSnapshot*>& files, const KeepTerms& terms);

}  // namespace assay
