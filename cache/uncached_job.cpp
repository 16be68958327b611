#include "cache/uncached_job.hpp"

namespace assay {
namespace {

std::string duration_memo_name(const Job& job) {
  return "duration " + job.name;
}

std::string tracing_memo_name(const Job& job) {
  return encode(std::string_view("needs a tracer"), job.name, job.argv, job.dir);
}

}  // namespace

std::optional<Duration> UncachedJob::estimate() {
  return context_.store.memo<Duration>(duration_memo_name(job()));
}

Preparation UncachedJob::prepare() {
  context_.makers.note_start(index_);
  return {};
}

Recorded UncachedJob::judge(Execution& execution, const std::optional<StoredLog>& /*log*/) {
  context_.makers.note_end(index_);
  return {execution.result.cache};
}

Recorded UncachedJob::record(Execution execution) {
  const JobResult& result = execution.result;
  CacheStore& store = context_.store;
  context_.forget_disk();

  std::optional<StoredLog> log;
  if (execution.log) {
    log = BlobStore::adopt(std::move(*execution.log));
  }

  // A log that could never fit must not push everything else out.
  const bool log_fits = log && (!log->blob || log->blob->size <= store.limits().max_size);
  store.note_latest(context_.plan.root, job().name,
                    {result.state, result.exit_code, result.duration, false, log_fits ? *log : StoredLog()});
  if (result.state == JobState::passed) {
    store.note_memo(duration_memo_name(job()), encode(result.duration));
  }

  Recorded recorded = judge(execution, log);
  if (!recorded.repeat && !execution.will_repeat) {
    Counters counters{.misses = recorded.report.status == CacheStatus::miss ? 1U : 0U};
    if (recorded.report.refusal) {
      counters.count(*recorded.report.refusal);
    }
    store.note_counters(counters);
  }
  if (log && log->blob && !log_fits) {
    store.blobs().remove(log->blob->id);
  }
  return recorded;
}

std::optional<std::string> UncachedJob::tracing_gap() const {
  if (new_gap_ || context_.options.use == CacheUse::refresh) {
    return new_gap_;
  }
  const auto gap = context_.store.memo<std::string>(tracing_memo_name(job()));
  return gap && !gap->empty() ? gap : std::nullopt;
}

std::optional<std::string> UncachedJob::note_tracing(const Execution& execution) {
  const std::optional<Observation>& observation = execution.observation;
  if (observation && observation->coverage == Observation::Coverage::needs_tracing) {
    new_gap_ = observation->gap;
    context_.store.note_memo(tracing_memo_name(job()), encode(observation->gap));
    if (execution.result.state == JobState::failed || execution.result.state == JobState::timed_out) {
      return fmt::format("{}, so it runs again unobserved", observation->gap);
    }
  } else if (observation && context_.options.use == CacheUse::refresh) {
    context_.store.note_memo(tracing_memo_name(job()), encode(std::string()));
  }
  return std::nullopt;
}

}  // namespace assay
