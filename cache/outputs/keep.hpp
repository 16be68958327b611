// Copies what a job left into the store's blobs.
#pragma once

#include "cache/subject.hpp"

namespace assay {

struct KeptOutputs {
  std::vector<Output> outputs;
  std::vector<Blob> blobs;
};

/// `files` is sorted and has each status. Their content is filled in on the way, so each is read just once.
/// Throws `Refused` for what cannot be restored, does not fit beside `log_size`, or changes meanwhile.
KeptOutputs keep_outputs(const Subject& subject, const std::vector<Seen*>& files, std::uint64_t log_size);

}  // namespace assay
