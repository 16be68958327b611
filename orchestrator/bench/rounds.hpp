// Repeats a pipeline, cold and then warm, in stores that are thrown away after each round.
#pragma once

#include "orchestrator/bench/disposable_stores.hpp"
#include "orchestrator/bench/trial.hpp"
#include "sandbox/event_loop.hpp"

namespace assay {

/// Progress goes to standard error. Throws an `Error` if a signal arrives, or a run does not pass.
Trials run_rounds(const Pipeline& pipeline, unsigned rounds, const DisposableStores& stores, EventLoop& loop);

}  // namespace assay
