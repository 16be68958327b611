// Which paths matter to a watched plan.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_set>
#include <vector>

#include "orchestrator/select/changes.hpp"
#include "sandbox/work_tree.hpp"

namespace assay {

enum class PathRole : std::uint8_t {
  none,     ///< An output, an editor's backup, or an ignored file that no job reads.
  scratch,  ///< A job may read it, but it is the kind of file that jobs write.
  unknown,
  input,  ///< Untracked, and a cached job's input.
  tracked,
};

class WatchScope {
 public:
  WatchScope(Workspace workspace, Plan plan);

  [[nodiscard]] const Workspace& workspace() const { return workspace_; }

  [[nodiscard]] const Plan& plan() const { return plan_; }

  void replace(Workspace workspace, Plan plan);

  /// Asks the cache what the jobs that `round` did not leave out read and write. Not while a run has the cache open.
  void learn_from(const Plan& round);

  std::vector<bool> enters(const std::vector<std::string>& folders);
  std::vector<PathRole> roles_of(const std::vector<std::string>& files);

  /// For each job of the plan.
  [[nodiscard]] std::vector<bool> affected_by(const Changes& changes) const;

 private:
  [[nodiscard]] bool is_never_source(const std::string& path) const;
  [[nodiscard]] bool is_input(const std::string& path) const;
  [[nodiscard]] bool any_cached_job(const std::function<bool(const CacheRules&)>& accepts) const;

  Workspace workspace_;
  Plan plan_;
  std::string cache_folder_;
  WorkTree git_;
  std::map<std::string, std::vector<std::string>> observed_;  ///< By job.
  std::unordered_set<std::string> read_;
  std::unordered_set<std::string> written_;
};

}  // namespace assay
