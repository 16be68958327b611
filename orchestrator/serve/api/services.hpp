// What the routes work with.
#pragma once

#include <string>

#include "jobs/workspace.hpp"
#include "orchestrator/serve/http/event_stream.hpp"
#include "orchestrator/serve/logs/log_view.hpp"
#include "orchestrator/serve/runs/launcher.hpp"
#include "orchestrator/serve/runs/run_shelf.hpp"

namespace assay {

/// Each part is safe on any thread.
struct ApiServices {
  /// Throws `UsageError` if the configuration is wrong.
  ApiServices(const std::string& assay, const std::string& workspace_root);

  /// The configuration as it is now. If that has moved the cache, the shelf follows. Throws `UsageError`.
  Workspace workspace();

  std::string root;
  RunShelf shelf;
  Launcher launcher;
  LogViews logs;
  EventStreams streams;
};

}  // namespace assay
