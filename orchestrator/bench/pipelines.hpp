// What can be timed. Each call of a pipeline does all that the command would, from reading the configuration on.
#pragma once

#include <string>

#include "jobs/selection.hpp"
#include "orchestrator/bench/trial.hpp"
#include "sandbox/event_loop.hpp"

namespace assay {

/// `assay run`. Throws `UsageError` at once if the selection is wrong, or is nothing that a cache could help.
Pipeline run_pipeline(EventLoop& loop, const std::string& root, const Selection& selection, unsigned slots);

/// `assay verify --profile PROFILE --download-cache --reuse-results`.
Pipeline verify_pipeline(EventLoop& loop, const std::string& root, const std::string& profile, unsigned slots);

}  // namespace assay
