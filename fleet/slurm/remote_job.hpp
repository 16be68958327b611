// One job's way to a node and back, top to bottom. It blocks, so each has a thread.
#pragma once

#include "fleet/digest_memo.hpp"
#include "fleet/slurm/cluster.hpp"
#include "sandbox/executor.hpp"
#include "sandbox/work_tree.hpp"

namespace assay {

/// What the remote jobs of one run share.
struct RemoteContext {
  RemoteContext(const std::string& root, std::vector<std::string> hidden, const AllocationRequest& request)
      : mirror(root, std::move(hidden)), git(root), cluster(request) {}

  Mirror mirror;
  WorkTree git;
  Cluster cluster;
  DigestMemo digests;
};

struct RemoteJob {
  std::string name;
  unsigned cpus = 1;
  StepOrder order;
  ScanExtent scan_extent = ScanExtent::reported_paths;
};

/// Called on the job's thread.
struct RemoteListener {
  std::function<void()> on_start;
  std::function<void(const Chunk&)> on_output;
};

/// A failure of any kind is an `Exit` with an `error`.
Exit run_remotely(RemoteContext& context, RemoteJob job, const StopRequest& stop, const RemoteListener& listener);

}  // namespace assay
