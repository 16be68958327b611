// What is done here with a job that has ended on a node: its observation is checked, and its changes are made.
#pragma once

#include "fleet/slurm/remote_job.hpp"

namespace assay {

struct RemoteResultTarget {
  RemoteContext& context;
  const StepOrder& order;
  const std::string& node;
  const RemoteListener& listener;
  const ContentFolder& arrivals;  ///< Holds what the job wrote.
  std::int64_t taken_at_ns;       ///< When the workspace was as the job found it.
};

Exit apply_remote_result(StepOutcome outcome, const RemoteResultTarget& target);

}  // namespace assay
