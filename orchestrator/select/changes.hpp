// A set of changed paths, and which jobs it can affect. `--since` fills it from git and `--watch` from file events.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "jobs/plan.hpp"
#include "jobs/workspace.hpp"

namespace assay {

/// What the cache knows of jobs.
struct JobRecords {
  /// The paths from the root that the job was last seen to depend on, where a folder that it listed ends in `/`.
  std::function<std::vector<std::string>(const Job&)> paths_of;

  /// Whether one of its results still holds. An older one may lack what the job has come to read since.
  std::function<bool(const Job&)> is_current;
};

/// Paths are normal and from the root. They may start with `..`.
class Changes {
 public:
  /// A file whose content or mode changed.
  void add_edit(const std::string& path);

  /// A file or folder that came or went, which changes its parent's listing too.
  void add_entry(const std::string& path);

  /// A link or a submodule: anything below it may have changed.
  void add_tree(const std::string& path);

  /// From now on, a job with no current record counts as affected if a path lies in no package's or job's folder below
  /// the root.
  void find_unowned(const Workspace& workspace);

  [[nodiscard]] bool has_unowned() const { return has_unowned_; }

  [[nodiscard]] const std::set<std::string, std::less<>>& paths() const { return paths_; }

  [[nodiscard]] bool touch_folder(std::string_view folder) const;
  [[nodiscard]] bool touch_globs(const GlobSet& globs) const;
  [[nodiscard]] bool touch_observed(const std::vector<std::string>& observed) const;

 private:
  /// Whether `accepts` holds for a changed path that is `folder` or lies below it.
  [[nodiscard]] bool any_within(std::string_view folder, const std::function<bool(std::string_view)>& accepts) const;
  [[nodiscard]] bool in_changed_tree(std::string_view path) const;

  std::set<std::string, std::less<>> paths_;
  std::set<std::string, std::less<>> listings_;
  std::set<std::string, std::less<>> trees_;
  bool has_unowned_ = false;
};

/// Whether a change to `path` can affect any job at all: it is part of the configuration, or a lockfile.
bool affects_every_job(std::string_view path);

/// For each job, whether a change lies in its folder, in a package that its own depends on, or among its declared or
/// observed inputs, or affects something that it needs.
std::vector<bool> affected_jobs(const Plan& plan, const std::vector<Package>& packages, const Changes& changes,
                                const JobRecords& records);

}  // namespace assay
