// The CPUs that Slurm has granted: those of the allocation that Assay runs in, or else of one taken for this run.
#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "orchestrator/fleet/slurm/slurm_command.hpp"

namespace assay {

struct GrantedNode {
  std::string name;
  unsigned cpus = 0;
};

/// Slurm's "2(x3),4" as 2, 2, 2, 4. Throws `Error`.
std::vector<unsigned> parse_cpus_per_node(std::string_view text);

/// Those of the allocation that this process runs in, if it does.
std::optional<std::vector<unsigned>> surrounding_cpus_per_node();

class Allocation {
 public:
  /// Asks for at least `cpus`, in lots of `together` on one node, and does not wait. If the calling thread ends, as it
  /// does when Assay is killed, the request is withdrawn.
  Allocation(unsigned cpus, unsigned together);
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;

  /// Gives back what it took.
  ~Allocation();

  /// Waits for the grant. Safe on any thread.
  const std::vector<GrantedNode>& nodes(const StopRequest& stop);

  /// The `srun` for one command on one granted node. With no `cpus`, it runs beside the others and takes none.
  [[nodiscard]] Arguments step(const std::string& name, const std::string& node, std::optional<unsigned> cpus,
                               const Arguments& command) const;

 private:
  std::mutex mutex_;
  std::optional<SlurmCommand> salloc_;
  std::string grant_;  ///< The job's id, its CPUs per node, and its nodes.
  std::string id_;
  std::vector<GrantedNode> nodes_;
};

}  // namespace assay
