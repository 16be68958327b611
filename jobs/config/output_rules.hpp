// A job's declared outputs are overwritten by a restore, so they must cover nothing that is not the job's own.
#pragma once

#include <vector>

#include "jobs/config/draft.hpp"
#include "jobs/workspace.hpp"

namespace assay {

/// Two jobs are at fault only if there is a path to show that both cover, so no report is a false alarm.
void check_outputs(const std::vector<Draft>& drafts, const Workspace& workspace);

}  // namespace assay
