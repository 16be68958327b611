// `--watch`: runs a plan, and then whatever each edit affects, until a signal ends it.
#pragma once

#include <functional>

#include "orchestrator/run/reported_run.hpp"

namespace assay {

/// Makes the whole plan again, from a configuration that has been read again.
using Replan = std::function<Plan(const Workspace&)>;

/// Returns the exit status: 128 plus the signal.
int watch_workspace(EventLoop& loop, const Workspace& workspace, const Plan& first_plan, const Replan& replan,
                    const RunSettings& settings, Executor& executor);

}  // namespace assay
