// Folders that one run holds, and the sweeping of those that a crash left.
//
// A lease is a non-blocking `flock` on the folder itself, so there is no lock file to lose. It lasts while any process
// has the descriptor: a crash frees it, and age never does.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "support/descriptor.hpp"

namespace assay {

/// Nothing if another holds the folder, or if it has gone. Follows no link.
std::optional<Descriptor> try_lease_folder(const std::string& path);

/// A private, leased folder that goes when this does, or else at a later sweep.
class ScratchFolder {
 public:
  explicit ScratchFolder(const std::string& parent);
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  [[nodiscard]] const std::string& path() const { return path_; }

  [[nodiscard]] int lease() const { return lease_.get(); }

  /// Keeps the folder as `path` and hands over its lease. Nothing if that name is taken.
  std::optional<Descriptor> keep_as(const std::string& path);

 private:
  std::string path_;
  Descriptor lease_;
};

/// Removes a folder whose lease the caller holds. Its name goes first, so no one ever finds a part of it.
void discard_leased_folder(const std::string& path);

/// Removes our scratch folders in `parent` that nobody holds, and counts them. Never throws.
std::size_t sweep_scratch_folders(const std::string& parent);

}  // namespace assay
