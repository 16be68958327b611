// Flox, pixi and mise: tools that activate an environment which the repository commits.
//
// An environment is activated once for a run, and the checks are given the variables that result. So they share one
// install, and each keeps its exact arguments, streams and exit code.
#pragma once

#include <string>
#include <string_view>

#include "sandbox/executors/executor_setup.hpp"

namespace assay {

bool is_activating_tool(std::string_view name);

/// `local` with the environment that is committed in `root` activated. Throws `UsageError` if there is none, if the
/// tool is not installed, or if it fails.
ExecutorSetup activate_environment(std::string_view tool, ExecutorSetup local, const std::string& root,
                                   const RunStep& run);

/// Whether the tool sets this variable for its own bookkeeping, to a value that may differ at each activation.
bool is_activation_bookkeeping(std::string_view tool, std::string_view variable);

}  // namespace assay
