// Runs a step of a verification's set-up: an activation, a pull, or a tool's `--version`.
#pragma once

#include <string>

#include "sandbox/event_loop.hpp"
#include "sandbox/executors/executor_setup.hpp"

namespace assay {

/// Its steps run in `root`, and end early on a signal.
RunStep step_runner(EventLoop& loop, Executor& executor, std::string root);

/// Throws an `Error` if a signal has arrived.
void stop_if_interrupted(EventLoop& loop);

}  // namespace assay
