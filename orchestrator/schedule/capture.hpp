// Everything that is kept of one attempt's output: its log, its problems, and what the cache must know about it.
#pragma once

#include <array>
#include <optional>

#include "jobs/problems/scanner.hpp"
#include "orchestrator/schedule/result_cache.hpp"
#include "support/text_search.hpp"

namespace assay {

class Capture {
 public:
  Capture(const Plan& plan, JobIndex job, ResultCache& cache, bool terminal);

  /// Keeps the output, and shows it to the sink.
  void take(const JobOutput& output, EventSink& sink);

  /// Fills in the log and the problems.
  void finish(Execution& execution);

 private:
  void append_to_log(const JobOutput& output, EventSink& sink);

  std::optional<LogWriter> log_;  ///< Dropped if the disk fails, which must not fail the job.
  ProblemScanner problems_;
  std::array<TextSearch, 2> root_searches_;
  bool terminal_;
  bool has_escapes_ = false;
};

}  // namespace assay
