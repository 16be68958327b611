#include "orchestrator/bench/pipelines.hpp"

#include <algorithm>

#include "orchestrator/executors.hpp"
#include "orchestrator/run/workspace_run.hpp"
#include "orchestrator/verify/verify.hpp"
#include "sandbox/local_executor.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace assay {
namespace {

void require_an_end(const Plan& plan) {
  for (JobIndex job = 0; job < plan.jobs.size(); ++job) {
    if (plan.jobs[job].service && plan.roles[job] == Role::requested) {
      throw UsageError("{} is a service, which never ends: name a job that needs it", plan.jobs[job].name);
    }
  }
  if (std::ranges::all_of(plan.jobs, &Job::is_group)) {
    throw UsageError("there is no job to time");
  }
}

}  // namespace

Pipeline run_pipeline(EventLoop& loop, const std::string& root, const Selection& selection, unsigned slots) {
  require_an_end(make_plan(load_workspace(root), selection));

  return [&loop, root, selection, slots](const std::string& stores, EventSink& sink) {
    const Workspace workspace = load_workspace(root);
    Trial trial{.plan = make_plan(workspace, selection)};

    const std::shared_ptr<Executor> executor = open_executor({.plan = &trial.plan}, loop).executor;
    const CacheOptions cache{.folder = stores + "/builds"};
    trial.report = WorkspaceRun(loop, workspace, trial.plan, {.slots = slots}, cache, *executor, sink).run();
    return trial;
  };
}

Pipeline verify_pipeline(EventLoop& loop, const std::string& root, const std::string& profile, unsigned slots) {
  const VerifyOptions options{
      .folder = root, .profile = profile, .download_cache = true, .reuse_results = true, .slots = slots};
  raise_descriptor_limit();

  return [&loop, options](const std::string& stores, EventSink& sink) {
    const VerifyPlaces places{stores + "/cache", stores + "/state", real_path(system_temporary_folder())};
    Verification done = verify(options, places, loop, sink);

    Trial trial{std::move(done.plan), std::move(done.report), {}, objections_to(done.receipt)};
    if (done.receipt.downloads) {
      trial.downloads = name_of(*done.receipt.downloads);
    }
    return trial;
  };
}

}  // namespace assay
