// Which jobs a name means, on the command line, in `needs` and in `default`.
//
// `web#build` is one package's job and `//#build` the root's. A bare `build` is the root's and every package's.
// `*` matches any text.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "jobs/job.hpp"

namespace assay {

inline constexpr std::string_view root_job_prefix = "//#";

/// "web#build" gives "build", and "build" gives itself.
std::string_view bare_name(std::string_view name);

/// "web#build" gives "web", and "build" gives "".
std::string_view package_name(std::string_view name);

std::string name_in_package(std::string_view package, std::string_view name);

/// Whether it is short and printable, and cannot be taken for an option, a glob or a `^` need.
bool is_valid_job_name(std::string_view name);

class JobNames {
 public:
  /// Of a list whose elements have a `name`, and which outlives this.
  explicit JobNames(const auto& jobs) {
    positions_.reserve(jobs.size());
    for (const auto& job : jobs) {
      add(job.name);
    }
  }

  [[nodiscard]] std::optional<JobIndex> exactly(std::string_view name) const;

  /// In the list's order.
  [[nodiscard]] std::vector<JobIndex> meant_by(std::string_view name) const;

  /// Every full and bare name, for "did you mean".
  [[nodiscard]] std::vector<std::string> spellings() const;

 private:
  void add(std::string_view name);
  [[nodiscard]] std::vector<JobIndex> matching(std::string_view pattern, bool root_only) const;

  std::vector<std::string_view> names_;
  std::unordered_map<std::string_view, JobIndex> positions_;
  std::unordered_map<std::string_view, std::vector<JobIndex>> in_packages_;  ///< By bare name.
  std::unordered_map<std::string_view, std::vector<JobIndex>> by_package_;   ///< The root is "".
};

}  // namespace assay
