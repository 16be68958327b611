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

/// The paths from the root that a job was last seen to depend on, where a folder that it listed ends in `/`. Nothing if
/// it has never been recorded.
using ObservedPaths = std::function<std::optional<std::vector<std::string>>(const Job&)>;

/// Paths are normal and from the root. They may start with `..`.
class Changes {
 public:
  /// A file whose content or mode changed.
  void add_edit(const std::string& path);

  /// A file or folder that came or went, which changes its parent's listing too.
  void add_entry(const std::string& path);

  /// A link or a submodule: anything below it may have changed.
  void add_tree(const std::string& path);

  /// From now on, a job with no record counts as affected if a path lies in no package's or job's folder below the
  /// root.
  void doubt_strays(const Workspace& workspace);

  [[nodiscard]] bool has_strays() const { return has_strays_; }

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
  bool has_strays_ = false;
};

/// Whether a change to `path` can affect any job at all: it is part of the configuration, or a lockfile.
bool affects_every_job(std::string_view path);

/// For each job, whether a change lies in its folder, in a package that its own depends on, or among its declared or
/// observed inputs, or affects something that it needs.
std::vector<bool> affected_jobs(const Plan& plan, const std::vector<Package>& packages, const Changes& changes,
                                const ObservedPaths& observed);

}  // namespace assay
