// The reports that CI systems read. Each stays valid whatever a job printed or is called.
#pragma once

#include <string>
#include <vector>

#include "report/log_tails.hpp"

namespace assay {

std::string junit_document(const FinishedRun& run);

/// SARIF 2.1.0.
std::string sarif_document(const FinishedRun& run);

/// Chrome's trace event format, which Perfetto opens.
std::string trace_document(const FinishedRun& run);

/// Workflow commands, one for each annotation.
std::vector<std::string> github_annotations(const FinishedRun& run);

/// Markdown.
std::string github_step_summary(const FinishedRun& run);

}  // namespace assay
