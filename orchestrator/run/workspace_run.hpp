// One run of a plan on the working tree: the scheduler, joined to the cache of `assay run`.
#pragma once

#include "cache/content_cache.hpp"
#include "orchestrator/schedule/scheduler.hpp"

namespace assay {

class WorkspaceRun {
 public:
  /// `options.environment` and `options.mask` are filled in here. The references outlive this.
  WorkspaceRun(EventLoop& loop, const Workspace& workspace, const Plan& plan, RunOptions options, CacheOptions cache,
               Executor& executor, EventSink& sink);

  RunReport run() { return scheduler_.run(); }

  /// From a handler of the loop, while `run` is under way.
  void cancel() { scheduler_.cancel(); }

  /// The folder of the store that is really in use.
  [[nodiscard]] const std::string& store_folder();

 private:
  Environment caller_;
  ContentCache cache_;
  Scheduler scheduler_;
};

}  // namespace assay
