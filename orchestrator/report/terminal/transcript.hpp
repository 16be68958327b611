// The jobs' output and their closing lines, arranged as `--output` asks.
#pragma once

#include <memory>

#include "jobs/events.hpp"
#include "orchestrator/report/reporters.hpp"
#include "orchestrator/report/terminal/console.hpp"

namespace assay {

/// The console must outlive it.
std::unique_ptr<EventSink> make_transcript(OutputMode mode, Console& console);

}  // namespace assay
