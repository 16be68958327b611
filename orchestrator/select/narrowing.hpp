// Leaves jobs out of a plan without breaking it.
#pragma once

#include <vector>

#include "jobs/plan.hpp"

namespace assay {

/// Keeps the `wanted` jobs and all that they need. A group is no reason to run its jobs: it stays if they all do.
void narrow_plan(Plan& plan, const std::vector<bool>& wanted);

}  // namespace assay
