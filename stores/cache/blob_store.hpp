// The cache's bytes: one folder of files that never change once they have their name.
//
// A large output is a blob of its own, named by its SHA-256, so that results share it. A result's small outputs are
// packed together, since creating a file costs far more than writing a few kilobytes. Logs have random names.
// A blob is written, then renamed, then indexed. Eviction unindexes first. A sweep finds what a crash left between.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "stores/cache/entry.hpp"
#include "stores/log.hpp"
#include "support/descriptor.hpp"

namespace assay {

class BlobStore {
 public:
  explicit BlobStore(std::string folder) : folder_(std::move(folder)) {}

  [[nodiscard]] std::string path_of(const Digest& id) const;

  [[nodiscard]] Blob add(const Digest& id, std::string_view bytes) const;

  /// Copies the file, unless the blob is there already. `confirm` throws if the file changed meanwhile.
  void add_copy(const Blob& blob, int file, const std::function<void()>& confirm) const;

  /// Writes a blob through `fill`, for bytes that come from a stream.
  void add_written(const Digest& id, const std::function<void(int file)>& fill) const;

  [[nodiscard]] Descriptor open(const Blob& blob) const;

  /// Reads it all. A damaged blob is removed, so that the next result with these bytes writes it afresh.
  [[nodiscard]] bool verify(const Blob& blob) const;

  void remove(const Digest& id) const;

  [[nodiscard]] std::string new_log_path() const;

  /// Takes over a log, whose file if any came from `new_log_path`.
  [[nodiscard]] static StoredLog adopt(Log log);
  [[nodiscard]] Log locate(const StoredLog& log) const;

  /// Removes each file that is not `indexed`, that nobody has locked, and that is older than `grace`. Returns how many.
  std::size_t sweep(const std::function<bool(const Digest&)>& indexed, Duration grace) const;

 private:
  std::string folder_;
};

}  // namespace assay
