// What a run has on one node: a folder with this very program in it, and the contents that have been sent there.
#pragma once

#include <mutex>
#include <unordered_map>

#include "fleet/protocol.hpp"
#include "fleet/slurm/allocation.hpp"

namespace assay {

class NodeStaging {
 public:
  NodeStaging(const Allocation& allocation, std::string node) : allocation_(allocation), node_(std::move(node)) {}

  [[nodiscard]] const std::string& node() const { return node_; }

  [[nodiscard]] const Allocation& allocation() const { return allocation_; }

  /// The `srun` for a job's step. The first call sets the node up. Safe on any thread.
  Arguments step(const std::string& job, unsigned cpus, const StopRequest& stop);

  /// Tells the node to tidy up. `await_cleanup` waits until it has.
  void start_cleanup();
  void await_cleanup(bool is_lost, Duration since_told);

  /// Whoever adds a content holds the lock until the node has it, so that each is sent once.
  std::mutex sending;
  std::unordered_map<Digest, ContentPlace> contents;

 private:
  void set_up(const StopRequest& stop);

  const Allocation& allocation_;
  std::string node_;

  std::mutex mutex_;
  std::optional<SlurmCommand> staging_step_;
  std::string folder_;
  std::exception_ptr failure_;  ///< Why the node could not be set up. Those who waited for that need not try again.
};

}  // namespace assay
