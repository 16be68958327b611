// Repeats a pipeline, cold and then warm, in stores that are thrown away after each round.
#pragma once

#include <optional>

#include "orchestrator/bench/disposable_stores.hpp"
#include "orchestrator/bench/trial.hpp"
#include "orchestrator/schedule/event_loop.hpp"

namespace assay {

/// Progress goes to standard error. Returns nothing once a signal has arrived, and
/// throws an `Error` that shows the failure if a run does not pass.
std::optional<Trials> run_rounds(const Pipeline& pipeline, unsigned rounds, const DisposableStores& stores,
                                 EventLoop& loop);

}  // namespace assay
