// Which jobs a name means, on the command line, in `needs` and in `default`.
//
// `web#build` is one package's job and `//#build` the root's. A bare `build` is the root's and every package's.
// The name of a job with a `matrix` means all its combinations. `*` matches any text.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "jobs/job.hpp"

namespace assay {

inline constexpr std::string_view root_job_prefix = "//#";

/// The second is empty unless the job is one of a matrix.
std::array<std::string_view, 2> names_of(const Job& job);

/// "web#build" gives "build", and "build" gives itself.
std::string_view bare_name(std::string_view name);

/// "web#build" gives "web", and "build" gives "".
std::string_view package_name(std::string_view name);

std::string name_in_package(std::string_view package, std::string_view name);

/// Whether it is short and printable, and cannot be taken for an option, a glob or a `^` need.
bool is_valid_job_name(std::string_view name);

class JobNames {
 public:
  /// Of a list of jobs or drafts, which outlives this.
  explicit JobNames(const auto& jobs) {
    positions_.reserve(jobs.size());
    for (const auto& job : jobs) {
      add(job);
    }
  }

  [[nodiscard]] std::optional<JobIndex> exactly(std::string_view name) const;

  /// The job of this full name, or the combinations of its matrix.
  [[nodiscard]] std::vector<JobIndex> defined_as(std::string_view name) const;

  /// In the list's order.
  [[nodiscard]] std::vector<JobIndex> meant_by(std::string_view name) const;

  /// Every full and bare name, for "did you mean".
  [[nodiscard]] std::vector<std::string> spellings() const;

 private:
  void add(const Job& job);
  [[nodiscard]] std::vector<JobIndex> matching(std::string_view pattern, bool root_only) const;

  std::vector<const Job*> jobs_;
  std::unordered_map<std::string_view, JobIndex> positions_;
  std::unordered_map<std::string_view, std::vector<JobIndex>> combinations_;  ///< By the name of their matrix.
  std::unordered_map<std::string_view, std::vector<JobIndex>> in_packages_;   ///< By bare name.
  std::unordered_map<std::string_view, std::vector<JobIndex>> by_package_;    ///< The root is "".
};

}  // namespace assay
