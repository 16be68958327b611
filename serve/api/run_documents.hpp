// Recorded runs as JSON. A job is the object of `assay run --format json`, with its place in the graph.
#pragma once

#include <string_view>

#include "stores/history/recorded_run.hpp"
#include "support/json.hpp"

namespace assay {

std::string_view name_of(journal::JobKind kind);

/// A `JobState`, or for a job that has yet to end "waiting", "running" or "ready".
std::string_view state_word(const RecordedRun& run, const RecordedJob& job);

Json run_summary_json(const RecordedRun& run);

/// The summary, and how each job ended.
Json run_outcome_json(const RecordedRun& run);

/// The summary, and all that is known of each job.
Json run_detail_json(const RecordedRun& run);

}  // namespace assay
