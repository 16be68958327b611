// What the routes work with.
#pragma once

#include <string>

#include "jobs/workspace.hpp"
#include "serve/http/event_stream.hpp"
#include "serve/logs/log_view.hpp"
#include "serve/runs/launcher.hpp"
#include "serve/runs/recent_runs.hpp"

namespace assay {

/// Each part is safe on any thread.
struct ApiServices {
  /// Throws `UsageError` if the configuration is wrong.
  ApiServices(const std::string& assay, const std::string& workspace_root);

  /// The configuration as it is now. If that has moved the cache, the recent_runs follows. Throws `UsageError`.
  Workspace workspace();

  std::string root;
  RecentRuns recent_runs;
  Launcher launcher;
  LogViews logs;
  EventStreams streams;
};

}  // namespace assay
