// The chain of `needs` that took longest: no number of slots could have made the run shorter.
#pragma once

#include <vector>

#include "jobs/outcome.hpp"
#include "jobs/plan.hpp"

namespace assay {

struct CriticalPath {
  std::vector<JobIndex> jobs;  ///< First to last, without groups.
  Duration duration{};
};

/// A service counts only until the job that needs it starts.
CriticalPath critical_path(const Plan& plan, const RunReport& report);

}  // namespace assay
