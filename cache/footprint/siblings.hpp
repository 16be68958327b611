// Tells the files of jobs that one job does not need from all others.
#pragma once

#include <map>

#include "cache/job_scope.hpp"

namespace assay {

/// Remembers its answers, so it lasts for one look-up or one record.
class Siblings {
 public:
  explicit Siblings(const JobScope& scope) : scope_(scope) {}

  /// Whether a sibling made this path from the root, and all that lies below it.
  bool made(const std::string& path);

  /// The same, whatever lies below it.
  [[nodiscard]] bool made_itself(const std::string& path, const FileStatus& status) const;

 private:
  bool work_out(const std::string& path);
  [[nodiscard]] bool is_being_made(const std::string& path, const FileStatus& status) const;

  const JobScope& scope_;
  std::map<std::string, bool> answers_;
};

}  // namespace assay
