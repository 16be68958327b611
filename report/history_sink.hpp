// Keeps a journal of each run, from which `assay serve` shows it, live or later.
#pragma once

#include <memory>
#include <string>

#include "jobs/events.hpp"
#include "stores/history/journal.hpp"

namespace assay {

/// Where the journals of the cache in `cache_folder` are.
std::string history_folder(const std::string& cache_folder);

/// A sink for one run. It creates `folder` when it first writes. If the disk fails, the run just goes unrecorded.
std::unique_ptr<EventSink> make_history_sink(std::string folder, HistoryLimits limits = {});

}  // namespace assay
