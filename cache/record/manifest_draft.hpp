// Collects facts, and shares them out over the sections of a manifest.
#pragma once

#include <set>

#include "cache/job_scope.hpp"

namespace assay {

class ManifestDraft {
 public:
  /// A job that makes files among the installed packages does not share what it found there.
  ManifestDraft(const JobScope& scope, bool shares_packages) : scope_(scope), shares_packages_(shares_packages) {}

  /// `stamp` is that of the file now, if it is known to be in a state that the fact accepts.
  void add(Fact fact, Stamp stamp = no_stamp);
  void add(Listing listing, Stamp stamp = no_stamp);

  void forget(const std::set<std::string>& paths);

  /// All in one section.
  [[nodiscard]] Section whole() const;

  /// Puts the sections, and their ids, into the entry.
  void finish(NewEntry& fresh);

 private:
  struct Part {
    std::vector<std::pair<Fact, Stamp>> facts;
    std::vector<std::pair<Listing, Stamp>> listings;
  };

  /// Also remembers its stamps.
  std::pair<Section, Digest> seal(Part& part) const;

  const JobScope& scope_;
  bool shares_packages_;
  Part own_;
  Part installed_;  ///< Outside the workspace.
  Part packages_;   ///< In a `node_modules` that is not the job's own.
};

}  // namespace assay
