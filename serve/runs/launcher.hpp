// Starts `assay` as a child, which is all that the server ever does to a workspace or its cache.
#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "jobs/job.hpp"
#include "serve/runs/recent_runs.hpp"

namespace assay {

class ChildRun;

/// Safe on any thread.
class Launcher {
 public:
  Launcher(std::string assay, std::string root) : assay_(std::move(assay)), root_(std::move(root)) {}

  Launcher(const Launcher&) = delete;
  Launcher& operator=(const Launcher&) = delete;

  /// Stops the runs that it started, and waits for them.
  ~Launcher();

  /// What `assay ARGUMENTS --format json` prints. A damaged cache can crash that child, but not the server.
  [[nodiscard]] std::string ask(Arguments arguments) const;

  /// Starts `assay run ARGUMENTS`, and returns its ID once it is on the `recent_runs`; nothing if it keeps no journal.
  std::optional<std::string> start_run(const Arguments& arguments, RecentRuns& recent_runs);

 private:
  std::shared_ptr<ChildRun> spawn(const Arguments& arguments);

  std::string assay_;
  std::string root_;
  std::mutex mutex_;
  std::list<std::shared_ptr<ChildRun>> children_;
};

}  // namespace assay
