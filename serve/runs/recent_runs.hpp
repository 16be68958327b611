// A workspace's recent runs, kept in step with their journals.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "stores/history/recorded_run.hpp"

namespace assay {

/// Safe on any thread. Each call first reads what has been journalled since the last. A visitor must not call back.
class RecentRuns {
 public:
  using Visitor = std::function<void(const RecordedRun&)>;

  /// Other workspaces may share the folder. Only the runs of `root` are shown.
  explicit RecentRuns(std::string root) : root_(std::move(root)) {}

  void use_folder(std::string folder);

  /// Newest first.
  void visit_all(const Visitor& visit);

  /// Throws `HttpError` if there is no such run.
  void visit(const std::string& id, const Visitor& visit);

  /// Throws `HttpError` unless the run was told to stop.
  void stop(const std::string& id);

 private:
  void catch_up();
  RunFollower& find(const std::string& id);

  std::string root_;
  std::mutex mutex_;
  std::string folder_;
  std::map<std::string, RunFollower, std::greater<>> runs_;

  /// A run whose journal was deleted under it. It stays until a later one begins, so that its end can be seen.
  std::string orphan_;
};

}  // namespace assay
