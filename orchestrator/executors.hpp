// The one place where an executor's name becomes an executor, for `run`, `verify` and `bench`.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "jobs/plan.hpp"
#include "sandbox/event_loop.hpp"
#include "sandbox/executors/executor_setup.hpp"

namespace assay {

/// What only the docker executor needs.
struct ContainerRequest {
  std::string daemon;    ///< Its endpoint.
  std::string bindings;  ///< The folder that says which repository each daemon belongs to.
  std::string repository;
  std::string image;
  std::string scratch;  ///< The run's own folder.
  std::set<std::string> borrowed;
};

struct ExecutorRequest {
  std::string name = "native";  ///< One of `executor_names`.
  const Plan* plan = nullptr;
  unsigned slots = 1;
  std::string cache_folder;

  // For a profile of `verify`:
  Environment environment;  ///< What its checks start from.
  std::vector<std::string> pass_env{"*"};
  SecretMask mask;
  std::optional<int> lease;  ///< To be held for as long as any of its processes lives.
  ContainerRequest container;
};

/// Its executor must go before the loop does. Throws `UsageError` if it cannot be had.
ExecutorSetup open_executor(const ExecutorRequest& request, EventLoop& loop);

}  // namespace assay
