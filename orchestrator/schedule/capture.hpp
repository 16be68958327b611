// Everything that is kept of one attempt's output: its log, its problems, and what the cache must know about it.
//
// Secrets are masked here, before anything else reads the output, so no store or report has to know of them.
#pragma once

#include <array>
#include <optional>

#include "cache/result_cache.hpp"
#include "jobs/problems/scanner.hpp"
#include "sandbox/executors/secret_mask.hpp"
#include "sandbox/launch.hpp"
#include "support/text_search.hpp"

namespace assay {

class Capture {
 public:
  Capture(const Plan& plan, JobIndex job, ResultCache& cache, const Launch& launch, const SecretMask& mask);

  /// Keeps the output, and shows it to the sink.
  void take(JobOutput output, EventSink& sink);

  /// If so, `take_rest` has to follow the last `take`.
  [[nodiscard]] bool holds_back() const { return !masks_[0].empty(); }

  void take_rest(Duration at, EventSink& sink);

  /// Fills in the log and the problems.
  void finish(Execution& execution);

 private:
  void keep(const JobOutput& output, EventSink& sink);
  void append_to_log(const Frame& frame, EventSink& sink);

  JobIndex job_;
  std::array<SecretMask, 2> masks_;

  std::optional<LogWriter> log_;  ///< Dropped if the disk fails, which must not fail the job.
  ProblemScanner problems_;
  std::array<TextSearch, 2> root_searches_;
  bool terminal_;
  bool has_escapes_ = false;
};

}  // namespace assay
