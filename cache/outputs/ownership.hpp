// The rule on the user's files. Assay deletes or overwrites a file only if it is exactly as one of this job's recorded
// results left it, or if git ignores it and it lies in the job's declared outputs. A tracked file is never touched.
#pragma once

#include <unordered_set>

#include "cache/subject.hpp"

namespace assay {

class Ownership {
 public:
  explicit Ownership(const Subject& subject) : subject_(subject) {}

  /// For each file or link, whether it may be deleted or overwritten.
  std::vector<bool> may_remove(const std::vector<const Seen*>& files);

  bool was_left_by_job(const std::string& path, const FileState& state);

 private:
  [[nodiscard]] bool lies_in_another_repository(std::string_view path);

  const Subject& subject_;
  std::optional<std::vector<EntryHead>> unread_entries_;  ///< The most recent last.
  std::unordered_set<Digest> left_files_;
  std::map<std::string, bool, std::less<>> repositories_;
};

}  // namespace assay
