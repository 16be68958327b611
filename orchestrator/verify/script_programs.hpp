// Tells a package's script where its manager and Node are, in an executor that has other programs than this machine.
//
// The plan keeps their bare names, because it is fingerprinted and a path may lie in the run's own folder.
#pragma once

#include "jobs/plan.hpp"
#include "sandbox/executors/executor_setup.hpp"

namespace assay {

/// The path of each such name that the executor has. `run` runs a command there, and is called only if there are any.
Environment find_script_programs(const Plan& plan, const ExecutorSetup& setup, const RunStep& run);

/// A check's variables, with those `paths` in place of the names.
Environment with_script_programs(Environment variables, const Environment& paths);

}  // namespace assay
