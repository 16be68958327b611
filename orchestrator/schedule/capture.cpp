#include "orchestrator/schedule/capture.hpp"

#include "support/error.hpp"

namespace assay {

Capture::Capture(const Plan& plan, JobIndex job, ResultCache& cache, bool terminal)
    : log_(std::in_place, [&cache] { return cache.new_log_path(); }),
      problems_(plan.jobs[job], plan.root),
      root_searches_{TextSearch(plan.root), TextSearch(plan.root)},
      terminal_(terminal) {}

void Capture::take(const JobOutput& output, EventSink& sink) {
  append_to_log(output, sink);
  sink.on(output);

  problems_.feed(output.stream, output.bytes);
  root_searches_.at(output.stream == Stream::out ? 0 : 1).feed(output.bytes);
  has_escapes_ = has_escapes_ || (terminal_ && contains(output.bytes, "\x1b"));
}

void Capture::append_to_log(const JobOutput& output, EventSink& sink) {
  if (!log_) {
    return;
  }

  try {
    const bool was_in_memory = log_->path().empty();
    log_->append({output.stream, output.at, output.bytes});
    if (was_in_memory && !log_->path().empty()) {
      sink.on(JobLogFile{output.job, log_->path()});
    }
  } catch (const Error& error) {
    log_.reset();
    sink.on(Notice{Severity::warning, fmt::format("a log cannot be kept: {}", error.what())});
  }
}

void Capture::finish(Execution& execution) {
  execution.result.problems = problems_.finish();
  execution.log_names_root = root_searches_[0].found() || root_searches_[1].found();
  execution.log_is_for_terminal = has_escapes_;

  try {
    if (log_) {
      execution.log = log_->finish();
    }
  } catch (const Error&) {
    log_.reset();
  }
}

}  // namespace assay
