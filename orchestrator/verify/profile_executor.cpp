#include "orchestrator/verify/profile_executor.hpp"

#include "orchestrator/executors.hpp"
#include "orchestrator/setup_steps.hpp"
#include "orchestrator/verify/script_programs.hpp"
#include "sandbox/environment.hpp"
#include "support/error.hpp"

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

void refuse_conflicting_flags(const VerifyOptions& options, const std::string& executor) {
  if (executor == "docker" && options.wants_download_store()) {
    throw UsageError(
        "{} does not go with the docker executor: a daemon keeps its own cache, and only a new one is cold",
        options.cold_cache ? "--cold-cache" : "--download-cache");
  }
  if (executor == "docker" && options.daemon.empty()) {
    throw UsageError("the docker executor needs --daemon, the endpoint of a daemon that serves only this repository");
  }
  if (executor != "docker" && !options.daemon.empty()) {
    throw UsageError("--daemon needs a profile whose executor is docker, and this one's is {}", executor);
  }
  if (executor == "slurm" && (options.wants_download_store() || options.reuse_results)) {
    throw UsageError(
        "--download-cache, --cold-cache and --reuse-results do not go with the slurm executor: "
        "Assay can neither hold a store on the nodes nor fingerprint their programs");
  }
}

}  // namespace

ExecutorSetup open_profile_executor(const ProfileExecutorRequest& request, EventLoop& loop) {
  const Profile& profile = request.checks->profile;
  const Plan& plan = request.checks->plan;
  refuse_conflicting_flags(*request.options, profile.executor);

  const Environment environment = base_environment(caller_environment(), profile.pass_env);
  const ContainerRequest container{request.options->daemon, request.places->daemons(), request.repository,
                                   profile.image,           request.scratch->path(),   request.checkout->borrowed};
  ExecutorSetup setup = open_executor({.name = profile.executor,
                                       .plan = &plan,
                                       .slots = request.options->slots,
                                       .environment = environment,
                                       .pass_env = profile.pass_env,
                                       .mask = mask_for_passed(environment),
                                       .lease = request.scratch->lease(),
                                       .container = container},
                                      loop);
  setup.script_programs = find_script_programs(plan, setup, step_runner(loop, *setup.executor, plan.root));
  return setup;
}

}  // namespace assay
