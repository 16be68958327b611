#include "orchestrator/executors.hpp"

#include "fleet/slurm_executor.hpp"
#include "orchestrator/setup_steps.hpp"
#include "sandbox/executors/activation.hpp"
#include "sandbox/executors/docker_executor.hpp"
#include "sandbox/executors/held_lease.hpp"
#include "sandbox/local_executor.hpp"
#include "stores/verify/daemon_bindings.hpp"
#include "stores/verify/scratch.hpp"
#include "support/file_status.hpp"
#include "support/platform.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

bool is_run_over(const std::string& scratch) {
  return !status_of(scratch).exists() || try_lease_folder(scratch).has_value();
}

ExecutorSetup open_docker(const ExecutorRequest& request, ExecutorSetup local, const RunStep& run) {
  const ContainerRequest& container = request.container;
  DockerDaemon daemon(container.daemon);
  DaemonBindings(container.bindings).claim({daemon.id(), valid_utf8(container.repository)});
  remove_run_containers(daemon, is_run_over);

  const ContainerPlan plan{container.image, container.scratch, container.borrowed, request.pass_env};
  return docker_setup(std::move(daemon), plan, std::move(local), run);
}

}  // namespace

ExecutorSetup open_executor(const ExecutorRequest& request, EventLoop& loop) {
  const Plan& plan = *request.plan;
  ExecutorSetup setup{.environment = request.environment, .platform = std::string(platform_name())};
  if (request.name == "slurm") {
    setup.executor = make_slurm_executor(loop.context(), plan.jobs,
                                         {plan.root, request.cache_folder, request.slots, request.pass_env});
    setup.has_local_programs = false;
  } else {
    setup.executor = make_local_executor(loop.context());
  }
  if (request.lease) {
    setup.executor = with_lease_held(std::move(setup.executor), *request.lease);
  }

  // An activation prints the variables, so only what a step says on standard error, for a message, is masked.
  const RunStep run = [&, run_plainly = step_runner(loop, *setup.executor, plan.root)](const Arguments& argv,
                                                                                       const Environment& environment) {
    ProgramResult result = run_plainly(argv, environment);
    result.err = request.mask.whole(result.err);
    return result;
  };

  if (request.name == "docker") {
    setup = open_docker(request, std::move(setup), run);
  } else if (is_activating_tool(request.name)) {
    setup = activate_environment(request.name, std::move(setup), plan.root, run);
  }
  setup.mask = request.mask;
  return setup;
}

}  // namespace assay
