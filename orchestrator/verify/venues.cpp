#include "orchestrator/verify/venues.hpp"

#include "orchestrator/fleet/slurm_executor.hpp"
#include "orchestrator/verify/script_programs.hpp"
#include "orchestrator/verify/steps.hpp"
#include "sandbox/environment.hpp"
#include "sandbox/executor.hpp"
#include "sandbox/executors/activation.hpp"
#include "sandbox/executors/docker_executor.hpp"
#include "sandbox/executors/held_lease.hpp"
#include "sandbox/executors/secret_mask.hpp"
#include "sandbox/local_executor.hpp"
#include "stores/verify/daemon_bindings.hpp"
#include "support/error.hpp"
#include "support/file_status.hpp"
#include "support/platform.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

SecretMask mask_for_passed(const Environment& given) {
  const Environment base = base_environment(given);

  std::vector<Secret> secrets;
  for (const auto& [name, value] : given) {
    if (!base.contains(name)) {
      secrets.push_back({name, value});
    }
  }
  return SecretMask(secrets);
}

bool is_run_over(const std::string& scratch) {
  return !status_of(scratch).exists() || try_lease_folder(scratch).has_value();
}

Venue open_docker_venue(const VenueRequest& request, Venue local, const RunStep& run) {
  const VerifyOptions& options = *request.options;
  if (options.wants_download_store()) {
    throw UsageError(
        "{} does not go with the docker executor: a daemon keeps its own cache, and only a new one is cold",
        options.cold_cache ? "--cold-cache" : "--download-cache");
  }
  if (options.daemon.empty()) {
    throw UsageError("the docker executor needs --daemon, the endpoint of a daemon that serves only this repository");
  }

  DockerDaemon daemon(options.daemon);
  DaemonBindings(request.places->daemons()).claim({daemon.id(), valid_utf8(request.repository)});
  remove_run_containers(daemon, is_run_over);

  const Profile& profile = request.checks->profile;
  const ContainerPlan plan{profile.image, request.scratch->path(), request.checkout->borrowed, profile.pass_env};
  return docker_venue(std::move(daemon), plan, std::move(local), run);
}

Venue open_slurm_venue(const VenueRequest& request, Venue venue, EventLoop& loop) {
  if (request.options->wants_download_store() || request.options->reuse_results) {
    throw UsageError(
        "--download-cache, --cold-cache and --reuse-results do not go with the slurm executor: "
        "Assay can neither hold a store on the nodes nor fingerprint their programs");
  }

  const Plan& plan = request.checks->plan;
  SlurmOptions options{
      .root = plan.root, .slots = request.options->slots, .pass_env = request.checks->profile.pass_env};
  venue.executor =
      with_lease_held(make_slurm_executor(loop.context(), plan.jobs, std::move(options)), request.scratch->lease());
  venue.has_local_programs = false;
  return venue;
}

Venue choose_venue(const VenueRequest& request, Venue local, const RunStep& run, EventLoop& loop) {
  const std::string& executor = request.checks->profile.executor;
  if (executor == "docker") {
    return open_docker_venue(request, std::move(local), run);
  }
  if (!request.options->daemon.empty()) {
    throw UsageError("--daemon needs a profile whose executor is docker, and this one's is {}", executor);
  }

  if (is_activating_tool(executor)) {
    return activate_environment(executor, std::move(local), request.checks->plan.root, run);
  }
  if (executor == "slurm") {
    return open_slurm_venue(request, std::move(local), loop);
  }
  return local;
}

}  // namespace

Venue open_venue(const VenueRequest& request, EventLoop& loop) {
  const Profile& profile = request.checks->profile;
  Venue local{.executor = with_lease_held(make_local_executor(loop.context()), request.scratch->lease()),
              .environment = base_environment(caller_environment(), profile.pass_env),
              .platform = std::string(platform_name())};
  const SecretMask mask = mask_for_passed(local.environment);

  // An activation prints the variables, so only what a step says on standard error, for a message, is masked.
  const RunStep run_plainly = step_runner(loop, *local.executor, request.checks->plan.root);
  const RunStep run = [&](const Arguments& argv, const Environment& environment) {
    ProgramResult result = run_plainly(argv, environment);
    result.err = mask.whole(result.err);
    return result;
  };

  Venue venue = choose_venue(request, std::move(local), run, loop);
  const Plan& plan = request.checks->plan;
  venue.script_programs = find_script_programs(plan, venue, step_runner(loop, *venue.executor, plan.root));
  venue.mask = mask;
  return venue;
}

}  // namespace assay
