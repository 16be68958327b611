// A folder with a configuration, for tests that load one without running anything.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "jobs/workspace.hpp"
#include "support/files.hpp"

namespace assay::test {

class ConfiguredFolder {
 public:
  [[nodiscard]] const std::string& root() const { return folder_.path(); }

  /// Creates the folders on the way.
  void write(std::string_view name, std::string_view bytes) const;

  [[nodiscard]] Workspace load(std::string_view text, std::string_view name = "assay.yml") const;

  /// The message of the `UsageError`, or empty if it loads.
  [[nodiscard]] std::string mistakes(std::string_view text, std::string_view name = "assay.yml") const;

 private:
  TemporaryFolder folder_;
};

/// Throws if there is none.
const Job& job_named(const std::vector<Job>& jobs, std::string_view name);

/// Sorted, with spaces between them.
std::string names_at(const std::vector<Job>& jobs, const std::vector<JobIndex>& positions);

inline std::string needs_of(const Workspace& workspace, std::string_view name) {
  return names_at(workspace.jobs, job_named(workspace.jobs, name).needs);
}

}  // namespace assay::test
