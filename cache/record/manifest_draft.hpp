// Collects facts, and shares them out over the sections of a manifest.
#pragma once

#include <array>

#include "cache/subject.hpp"

namespace assay {

class ManifestDraft {
 public:
  explicit ManifestDraft(const Subject& subject) : subject_(subject) {}

  /// `stamp` is that of the file now, if it is known to be in a state that the fact accepts.
  void add(Fact fact, Stamp stamp = no_stamp);
  void add(Listing listing, Stamp stamp = no_stamp);

  /// Puts the sections, and their ids, into the entry.
  void finish(NewEntry& fresh);

 private:
  struct Part {
    std::vector<std::pair<Fact, Stamp>> facts;
    std::vector<std::pair<Listing, Stamp>> listings;
  };

  const Subject& subject_;
  Part own_;
  Part installed_;  ///< Outside the workspace.
  Part packages_;   ///< In a `node_modules` that is not the job's own.
};

/// Whether a change at this path in the workspace can concern a section that jobs share.
bool may_be_shared(std::string_view path);

}  // namespace assay
