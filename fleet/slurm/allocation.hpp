// The CPUs that Slurm has granted: those of the allocation that Assay runs in, or else of one taken for this run.
#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "fleet/slurm/slurm_command.hpp"

namespace assay {

struct GrantedNode {
  std::string name;
  unsigned cpus = 0;
};

/// Those of the allocation that this process runs in, if it does. Throws `Error`.
std::optional<std::vector<unsigned>> surrounding_cpus_per_node();

struct AllocationRequest {
  unsigned cpus = 1;      ///< At least.
  unsigned together = 1;  ///< They come in lots of this many on one node.
  Duration longest_silence{};
};

class Allocation {
 public:
  /// Does not wait. If the calling thread ends, as it does when Assay is killed, the request is withdrawn.
  explicit Allocation(const AllocationRequest& request);
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;

  /// Gives back what it took.
  ~Allocation();

  /// Waits for the grant. Safe on any thread.
  const std::vector<GrantedNode>& nodes(const StopRequest& stop);

  /// The `srun` for one command on one granted node. With no `cpus`, it runs beside the others and takes none.
  [[nodiscard]] Arguments step(const std::string& name, const std::string& node, std::optional<unsigned> cpus,
                               const Arguments& command) const;

  /// Waits for a step's first line. That may take any time while other steps hold what it needs, but only as long as
  /// the controller answers and has not launched it. Otherwise this throws `SlurmSilence`.
  void await_greeting(SlurmCommand& step, std::string_view greeting, const StopRequest& stop) const;

  [[nodiscard]] Duration longest_silence() const { return longest_silence_; }

 private:
  std::optional<std::string> ask_controller(Arguments question, const StopRequest& stop) const;
  std::string await_grant(const StopRequest& stop);
  std::vector<GrantedNode> expand_nodes(std::string_view cpus_per_node, std::string_view node_list,
                                        const StopRequest& stop) const;

  Duration longest_silence_;
  std::mutex mutex_;
  std::optional<SlurmCommand> salloc_;
  std::string grant_;  ///< The job's id, its CPUs per node, and its nodes.
  std::string id_;
  std::vector<GrantedNode> nodes_;
  std::string refusal_;
};

}  // namespace assay
