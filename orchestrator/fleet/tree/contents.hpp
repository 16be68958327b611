// Files' bytes on their way between two machines, and the folder in which they arrive, each named by its SHA-256.
#pragma once

#include <optional>

#include "orchestrator/fleet/protocol.hpp"
#include "support/descriptor.hpp"
#include "support/digest.hpp"

namespace assay {

/// Several processes may add to one folder at once.
class ContentFolder {
 public:
  /// Creates the folder if need be.
  explicit ContentFolder(std::string path);

  /// Adds to the content that is arriving.
  void append(std::string_view piece);

  /// Names that content by the bytes that really arrived.
  void finish();

  [[nodiscard]] std::string path_of(const Digest& content) const;

 private:
  std::string path_;
  std::string draft_path_ = path_ + "/draft-" + random_hex(8);
  Descriptor draft_;
  Sha256 hash_;
};

/// Sends the file as it is now, and gives the digest of that. Nothing if it is no longer a file that can be read.
/// What is sent is also added to `copy`, if there is one.
std::optional<Digest> send_content(int root, const std::string& path, const StepSink& sink,
                                   ContentFolder* copy = nullptr);

}  // namespace assay
