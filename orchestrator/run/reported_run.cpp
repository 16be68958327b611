#include "orchestrator/run/reported_run.hpp"

#include <algorithm>
#include <cstdio>

#include "report/history_sink.hpp"

namespace assay {
namespace {

RunOptions with_terminal(RunOptions options, const RunSettings& settings, const Reporters& reporters) {
  options.terminal = reporters.shows_colour() && settings.reports.output != OutputMode::raw;
  return options;
}

CacheOptions cache_options(const Workspace& workspace, const RunSettings& settings) {
  return {.folder = cache_folder(workspace),
          .use = settings.cache_use,
          .read_only = settings.options.dry_run,
          .exact_logs = settings.reports.output == OutputMode::raw};
}

}  // namespace

ReportedRun::ReportedRun(EventLoop& loop, const Workspace& workspace, const Plan& plan, const RunSettings& settings,
                         Executor& executor)
    : plan_(plan),
      prints_json_(settings.reports.keep_stdout),
      reporters_(settings.reports),
      run_(loop, workspace, plan, with_terminal(settings.options, settings, reporters_),
           cache_options(workspace, settings), executor, reporters_) {
  if (!settings.options.dry_run) {
    HistoryLimits limits;
    limits.bytes = std::min(limits.bytes, workspace.cache.max_size / 10);
    reporters_.add(make_history_sink(history_folder(run_.store_folder()), limits));
  }
}

RunReport ReportedRun::run() {
  RunReport report = run_.run();
  if (prints_json_) {
    const std::string document = run_document(plan_, report);
    static_cast<void>(std::fwrite(document.data(), 1, document.size(), stdout));
    static_cast<void>(std::fflush(stdout));
  }

  reporters_.check();
  return report;
}

}  // namespace assay
