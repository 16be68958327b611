// A run as the user sees it: on the terminal, in the reports that were asked for, and in the history.
#pragma once

#include "orchestrator/run/workspace_run.hpp"
#include "report/reporters.hpp"

namespace assay {

struct RunSettings {
  RunOptions options;
  CacheUse cache_use = CacheUse::normal;
  ReportOptions reports;  ///< With `keep_stdout`, the JSON document is printed at the end.
};

class ReportedRun {
 public:
  ReportedRun(EventLoop& loop, const Workspace& workspace, const Plan& plan, const RunSettings& settings,
              Executor& executor);

  /// Throws if a report could not be written.
  RunReport run();

  /// From a handler of the loop, while `run` is under way.
  void cancel() { run_.cancel(); }

 private:
  const Plan& plan_;
  bool prints_json_;
  Reporters reporters_;
  WorkspaceRun run_;
};

}  // namespace assay
