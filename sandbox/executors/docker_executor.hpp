// Runs each command in a container of its own, on the daemon's network and with the checkout at its usual path.
//
// The local supervisor can only end the `docker` client, and a container outlives that. So each carries a label with
// its run's folder, by which it is removed: when its command ends, when the run does, by a cleaner if Assay is killed,
// and by the next run if the cleaner is killed too.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "sandbox/executors/docker_daemon.hpp"

namespace assay {

struct ContainerPlan {
  std::string image;                ///< Its name.
  std::string scratch;              ///< The run's folder, which holds the checkout.
  std::set<std::string> read_only;  ///< Other folders that containers need.
  std::vector<std::string> pass_env;
};

/// `local`, moved into containers.
ExecutorSetup docker_setup(DockerDaemon daemon, const ContainerPlan& plan, ExecutorSetup local, const RunStep& run);

/// Removes the containers of this user's runs on this machine whose folder `is_over`. Nothing else is ever removed.
void remove_run_containers(const DockerDaemon& daemon, const std::function<bool(const std::string& scratch)>& is_over);

}  // namespace assay
