// Files' bytes on their way between two machines, and the folder in which they arrive.
//
// All that one step adds lies end to end in one pack, since creating and deleting a file cost far more than a few
// kilobytes. The folder has no index: the run remembers where each content is, and tells a step of those that it needs.
#pragma once

#include <optional>
#include <unordered_map>

#include "fleet/protocol.hpp"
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

  /// The places of those that were finished since the last call.
  std::vector<ContentPlace> take_added() { return std::exchange(added_, {}); }

  /// Of contents that others have added.
  void learn(const std::vector<ContentPlace>& places);

  /// Safe on several threads at once.
  void copy_to(int file, const Digest& content) const;

 private:
  [[nodiscard]] std::string path_of(const ContentPlace& place) const;

  std::string path_;
  Descriptor pack_;
  ContentPlace arriving_;
  Sha256 hash_;
  std::vector<ContentPlace> added_;
  std::unordered_map<Digest, ContentPlace> places_;
};

/// Sends the file as it is now, and gives the digest of that. Nothing if it is no longer a file that can be read.
/// What is sent is also added to `copy`, if there is one.
std::optional<Digest> send_content(int root, const std::string& path, const StepSink& sink,
                                   ContentFolder* copy = nullptr);

}  // namespace assay
