// Tells whether a checkout's tracked files are still as git wrote them.
//
// It asks the disk and not git, since a check can stage, commit or hide its changes.
#pragma once

#include <string>
#include <vector>

#include "sandbox/checkout/checkout.hpp"
#include "support/digest.hpp"
#include "support/file_status.hpp"

namespace assay {

class TrackedFiles {
 public:
  /// Notes how they are now. The checkout must outlive this.
  explicit TrackedFiles(const Checkout& checkout);

  /// Those whose content, kind or executable bit has changed since.
  [[nodiscard]] std::vector<std::string> changed() const;

 private:
  struct Note {
    FileStatus status;
    bool status_is_proof = false;
    Digest content;
  };

  [[nodiscard]] bool is_unchanged(std::size_t index) const;

  const Checkout* checkout_;
  std::vector<Note> notes_;
};

}  // namespace assay
