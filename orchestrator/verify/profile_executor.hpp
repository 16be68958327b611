// Chooses and prepares the place where a profile's checks run.
#pragma once

#include <string>

#include "orchestrator/verify/committed_checks.hpp"
#include "orchestrator/verify/verify.hpp"
#include "sandbox/executors/executor_setup.hpp"
#include "stores/verify/scratch.hpp"

namespace assay {

struct ProfileExecutorRequest {
  const VerifyOptions* options = nullptr;
  const VerifyPlaces* places = nullptr;
  const CommittedChecks* checks = nullptr;
  const Checkout* checkout = nullptr;
  const ScratchFolder* scratch = nullptr;
  std::string repository;
};

/// Its executor must go before the loop does. Throws `UsageError` if the executor
/// cannot be had, or does not go with the flags.
ExecutorSetup open_profile_executor(const ProfileExecutorRequest& request, EventLoop& loop);

}  // namespace assay
