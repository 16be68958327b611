// The routes for the configured jobs and their cache.
#include <algorithm>
#include <map>
#include <set>

#include "jobs/selection.hpp"
#include "serve/api/route.hpp"
#include "serve/api/run_documents.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

struct LatestResult {
  std::string run;
  std::string_view state;
  bool restored = false;
};

using LatestResults = std::map<std::string, LatestResult>;

LatestResults latest_results(RecentRuns& recent_runs) {
  LatestResults latest;
  recent_runs.visit_all([&](const RecordedRun& run) {
    for (const RecordedJob& job : run.jobs) {
      if (job.planned.role != Role::left_out && !latest.contains(job.planned.name)) {
        latest[job.planned.name] = {run.id, state_word(run, job), job.restored};
      }
    }
  });
  return latest;
}

Json task_json(const Workspace& workspace, const Job& job, bool is_default, const LatestResults& results) {
  std::vector<std::string> argv;
  std::ranges::transform(job.argv, std::back_inserter(argv), valid_utf8);

  std::vector<std::string> needs;
  needs.reserve(job.needs.size());
  for (const JobIndex need : job.needs) {
    needs.push_back(valid_utf8(workspace.jobs[need].name));
  }

  const auto found = results.find(job.name);
  const LatestResult* latest = found == results.end() ? nullptr : &found->second;
  return {{"name", valid_utf8(job.name)},
          {"description", valid_utf8(job.description)},
          {"kind", name_of(journal::kind_of(job))},
          {"argv", argv},
          {"dir", valid_utf8(job.dir)},
          {"needs", needs},
          {"cached", job.cache.has_value()},
          {"default", is_default},
          {"restored", latest != nullptr && latest->restored},
          {"latest", latest != nullptr ? Json{{"run", latest->run}, {"state", latest->state}} : Json()}};
}

HttpReply list_tasks(const ApiCall& call) {
  const Workspace workspace = call.services.workspace();
  const LatestResults results = latest_results(call.services.recent_runs);
  const std::set<JobIndex> defaults(workspace.defaults.begin(), workspace.defaults.end());

  Json jobs = Json::array();
  for (JobIndex job = 0; job < workspace.jobs.size(); ++job) {
    jobs.push_back(task_json(workspace, workspace.jobs[job], defaults.contains(job), results));
  }
  return document_reply({{"root", valid_utf8(workspace.root)}, {"jobs", std::move(jobs)}});
}

/// Only names that select configured jobs ever become a child's arguments, and none that could be taken for an option.
void check_job_names(const Workspace& workspace, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (name.starts_with('-')) {
      throw HttpError(HttpStatus::not_found, "there is no job '{}'", printable(name));
    }
  }

  try {
    select_jobs(workspace, {.names = names});
  } catch (const UsageError& error) {
    throw HttpError(HttpStatus::not_found, "{}", error.what());
  }
}

HttpReply run_tasks(const ApiCall& call) {
  auto arguments = call.values.at("jobs").get<Arguments>();
  check_job_names(call.services.workspace(), arguments);

  if (call.values.at("force").get<bool>()) {
    arguments.emplace_back("--force");
  }
  return document_reply({{"id", or_null(call.services.launcher.start_run(arguments, call.services.recent_runs))}});
}

HttpReply explain_task(const ApiCall& call) {
  check_job_names(call.services.workspace(), {call.text("job")});
  return json_reply(call.services.launcher.ask({"why", call.text("job")}));
}

HttpReply show_cache_stats(const ApiCall& call) {
  return json_reply(call.services.launcher.ask({"cache", "stats"}));
}

HttpReply list_cache_entries(const ApiCall& call) {
  return json_reply(call.services.launcher.ask({"cache", "list"}));
}

HttpReply clear_task_cache(const ApiCall& call) {
  static_cast<void>(call.services.launcher.ask({"cache", "clear"}));
  return {};
}

}  // namespace

std::vector<ApiRoute> task_routes() {
  using enum HttpStatus;
  using enum ApiParameter::Kind;
  return {
      {.method = "GET",
       .path = "/api/tasks",
       .name = "listTasks",
       .summary = "The configured jobs, each with its latest result",
       .schema = "Tasks",
       .errors = {conflict},
       .answer = list_tasks},
      {.method = "POST",
       .path = "/api/tasks/run",
       .name = "runTasks",
       .summary = "Starts a run",
       .body = {{"jobs", names, "Names or globs, as for `assay run`; with none, the default jobs"},
                {"force", flag, "Run them even if they could be restored, and refresh the cache"}},
       .status = accepted,
       .schema = "RunId",
       .errors = {not_found, conflict, too_many},
       .answer = run_tasks},
      {.method = "GET",
       .path = "/api/tasks/why",
       .name = "explainTask",
       .summary = "Whether a job would be restored now and, if not, what changed",
       .query = {{"job", text, "A job's name"}},
       .schema = "Why",
       .errors = {not_found, conflict},
       .answer = explain_task},
      {.method = "GET",
       .path = "/api/tasks/cache/stats",
       .name = "showCacheStats",
       .summary = "The cache's size, hits and misses",
       .schema = "CacheStats",
       .errors = {conflict},
       .answer = show_cache_stats},
      {.method = "GET",
       .path = "/api/tasks/cache/entries",
       .name = "listCacheEntries",
       .summary = "The stored results",
       .schema = "CacheEntries",
       .errors = {conflict},
       .answer = list_cache_entries},
      {.method = "POST",
       .path = "/api/tasks/cache/clear",
       .name = "clearCache",
       .summary = "Removes every stored result and log, and the runs that have ended",
       .status = no_content,
       .errors = {conflict},
       .answer = clear_task_cache},
  };
}

}  // namespace assay
