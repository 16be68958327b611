#include "orchestrator/run/workspace_run.hpp"

#include "sandbox/environment.hpp"
#include "sandbox/secrets.hpp"
#include "stores/cache/cache_store.hpp"

namespace assay {
namespace {

RunOptions for_working_tree(RunOptions options, const Environment& caller, const Workspace& workspace,
                            const std::string& root) {
  options.environment = [&caller, &root](const Job& job) { return run_environment(caller, job, root); };
  options.mask = SecretMask(secrets_of(workspace, caller));
  return options;
}

}  // namespace

WorkspaceRun::WorkspaceRun(EventLoop& loop, const Workspace& workspace, const Plan& plan, RunOptions options,
                           CacheOptions cache, Executor& executor, EventSink& sink)
    : caller_(caller_environment()),
      cache_(workspace, plan, std::move(cache), caller_),
      scheduler_(loop, plan, for_working_tree(std::move(options), caller_, workspace, plan.root), executor, cache_,
                 sink) {}

const std::string& WorkspaceRun::store_folder() {
  return cache_.store().folder();
}

}  // namespace assay
