#include "orchestrator/schedule/capture.hpp"

#include "support/error.hpp"

namespace assay {

Capture::Capture(const Plan& plan, JobIndex job, ResultCache& cache, const Launch& launch, const SecretMask& mask)
    : job_(job),
      masks_{mask, mask},
      log_(std::in_place, [&cache] { return cache.new_log_path(); }),
      problems_(plan.jobs[job], plan.root),
      root_searches_{TextSearch(plan.root), TextSearch(plan.root)},
      terminal_(launch.terminal) {}

void Capture::take(JobOutput output, EventSink& sink) {
  std::string masked;
  if (holds_back()) {
    masked = masks_.at(side_of(output.stream)).feed(output.bytes);
    output.bytes = masked;
  }
  keep(output, sink);
}

void Capture::take_rest(Duration at, EventSink& sink) {
  for (const Stream stream : {Stream::out, Stream::err}) {
    const std::string rest = masks_.at(side_of(stream)).finish();
    keep({job_, stream, rest, at}, sink);
  }
}

void Capture::keep(const JobOutput& output, EventSink& sink) {
  if (output.bytes.empty()) {
    return;
  }

  append_to_log({output.stream, output.at, output.bytes}, sink);
  sink.on(output);

  problems_.feed(output.stream, output.bytes);
  root_searches_.at(side_of(output.stream)).feed(output.bytes);
  has_escapes_ = has_escapes_ || (terminal_ && contains(output.bytes, "\x1b"));
}

void Capture::append_to_log(const Frame& frame, EventSink& sink) {
  if (!log_) {
    return;
  }

  try {
    const bool was_in_memory = log_->path().empty();
    log_->append(frame);
    if (was_in_memory && !log_->path().empty()) {
      sink.on(JobLogFile{job_, log_->path()});
    }
  } catch (const Error& error) {
    log_.reset();
    sink.on(Notice{Severity::warning, fmt::format("a log cannot be kept: {}", error.what())});
  }
}

void Capture::finish(Execution& execution) {
  execution.result.problems = problems_.finish();
  execution.log_contains_root = root_searches_[0].found() || root_searches_[1].found();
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
