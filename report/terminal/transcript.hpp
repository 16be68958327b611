// The jobs' output and their closing lines, arranged as `--output` asks.
#pragma once

#include <memory>

#include "jobs/events.hpp"
#include "report/reporters.hpp"
#include "report/terminal/console.hpp"

namespace assay {

/// The console must outlive it.
std::unique_ptr<EventSink> make_transcript(OutputMode mode, Console& console);

}  // namespace assay
