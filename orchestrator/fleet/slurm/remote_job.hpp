// One job's way to a node and back, top to bottom. It blocks, so each has a thread.
#pragma once

#include "orchestrator/fleet/slurm/cluster.hpp"
#include "orchestrator/fleet/witness.hpp"
#include "sandbox/executor.hpp"
#include "sandbox/work_tree.hpp"

namespace assay {

/// What the remote jobs of one run share.
struct RemoteContext {
  RemoteContext(const std::string& root, std::vector<std::string> hidden, unsigned cpus, unsigned together)
      : mirror(root, std::move(hidden)), git(root), cluster(cpus, together) {}

  Mirror mirror;
  WorkTree git;
  Cluster cluster;
  DigestMemo digests;
};

struct RemoteJob {
  std::string name;
  unsigned cpus = 1;
  StepOrder order;
  Duration longest_silence{};
};

/// Called on the job's thread.
struct RemoteListener {
  std::function<void()> on_start;
  std::function<void(const Chunk&)> on_output;
};

/// A failure of any kind is an `Exit` with an `error`.
Exit run_remotely(RemoteContext& context, RemoteJob job, const StopRequest& stop, const RemoteListener& listener);

}  // namespace assay
