#include "orchestrator/verify/result_reuse.hpp"

#include "orchestrator/verify/fingerprints.hpp"
#include "support/file_status.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

std::string frames_in_memory(Log log) {
  LogReader reader(std::move(log));
  LogWriter writer;
  while (const auto frame = reader.next()) {
    writer.append(*frame);
  }
  if (!reader.finished()) {
    throw Error("a log was cut short");
  }
  return writer.finish().frames;
}

void mark_unstored(CacheReport& report, Refusal refusal, std::string reason) {
  report.refusal = refusal;
  report.reason = std::move(reason);
}

}  // namespace

ResultReuse::ResultReuse(const Plan& plan, std::string log_folder, std::optional<ReuseTerms> terms)
    : plan_(&plan),
      log_folder_(std::move(log_folder)),
      enabled_(terms.has_value()),
      terms_(std::move(terms).value_or(ReuseTerms())),
      origins_(plan.jobs.size()),
      passes_(plan.jobs.size()) {
  for (JobIndex job = 0; job < plan.jobs.size(); ++job) {
    checks_.emplace_back(*this, job);
  }

  try {
    if (enabled_) {
      store_.emplace(terms_.store, terms_.local_key);
    }
  } catch (const Error& error) {
    warn_once(error);
  }
}

Lookup ResultReuse::look_up(JobIndex job) {
  if (!applies_to(job)) {
    return {};
  }
  if (terms_.force_rerun) {
    return {.report = {.status = CacheStatus::miss, .reason = "--force-rerun"}};
  }

  std::optional<VerifiedResult> found;
  with_store([&](VerifiedResults& store) { found = store.find(key_of(job), timestamp_now()); });

  // A reader of the receipt can only judge an entry against the start of the run, so it must be valid then too.
  if (!found || !found->is_valid_at(terms_.started_at)) {
    return {.report = {.status = CacheStatus::miss, .reason = "no result to reuse"}};
  }

  origins_[job] = {found->run_id, format_timestamp(found->completed_at), format_timestamp(found->expires_at())};
  return {.report = {.status = CacheStatus::hit},
          .hit = Hit{.log = LogReader({.frames = std::move(found->log_frames)}),
                     .duration = found->duration,
                     .problems = std::move(found->problems)}};
}

std::string ResultReuse::new_log_path() {
  return join_path(log_folder_, random_hex(8) + ".log");
}

CacheReport ResultReuse::record(JobIndex job, Execution execution) {
  JobResult& result = execution.result;
  if (execution.will_repeat) {
    discard(execution.log);
  }
  if (!applies_to(job) || result.state == JobState::cancelled || execution.will_repeat) {
    return result.cache;
  }

  if (result.state == JobState::passed && !result.flaky() && execution.log) {
    passes_[job] = {{terms_.run_id, timestamp_now(), result.duration, std::move(result.problems)},
                    std::move(*execution.log)};
    return result.cache;
  }

  // This run contradicts any pass that is stored.
  with_store([&](VerifiedResults& store) { store.forget(key_of(job)); });
  if (result.flaky()) {
    mark_unstored(result.cache, Refusal::flaky, "it passed only when retried");
  }
  return result.cache;
}

std::vector<Notice> ResultReuse::take_notices() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(notices_, {});
}

void ResultReuse::admit(RunReport& report) {
  for (JobIndex job = 0; job < passes_.size(); ++job) {
    if (auto pass = std::exchange(passes_[job], std::nullopt)) {
      admit_pass(job, std::move(*pass), report.results[job].cache);
    }
  }
  with_store([](VerifiedResults& store) { store.trim(timestamp_now()); });
}

void ResultReuse::admit_pass(JobIndex job, Pass pass, CacheReport& report) {
  const bool worked = with_store([&](VerifiedResults& store) {
    if (pass.log.path.empty() || status_of(pass.log.path).size < verified_results_size_limit) {
      pass.result.log_frames = frames_in_memory(std::move(pass.log));
      report.stored = store.put(key_of(job), pass.result);
    }
  });

  if (!worked) {
    mark_unstored(report, Refusal::store_failed, "the result store failed");
  } else if (!report.stored) {
    mark_unstored(report, Refusal::too_large, "its log is larger than the result store");
    const std::scoped_lock lock(mutex_);
    notices_.push_back({Severity::info, fmt::format("{} was not stored: {}", plan_->jobs[job].name, report.reason)});
  }
}

bool ResultReuse::applies_to(JobIndex job) const {
  return enabled_ && plan_->jobs[job].cacheable && !plan_->jobs[job].service;
}

Digest ResultReuse::key_of(JobIndex job) const {
  return sha256(encode(terms_.scope, check_definition(*plan_, job)));
}

bool ResultReuse::with_store(const std::function<void(VerifiedResults&)>& work) {
  try {
    if (store_) {
      work(*store_);
    }
    return store_.has_value();
  } catch (const Error& error) {
    warn_once(error);
    return false;
  }
}

void ResultReuse::warn_once(const Error& error) {
  const std::scoped_lock lock(mutex_);
  if (!std::exchange(warned_, true)) {
    notices_.push_back({Severity::warning, fmt::format("results cannot be reused: {}", error.what())});
  }
}

}  // namespace assay
