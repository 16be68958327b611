#include "orchestrator/bench/comparison.hpp"

#include <algorithm>

#include "report/critical_path.hpp"
#include "report/wording.hpp"

namespace assay {
namespace {

Series job_series(const std::vector<TimedTrial>& trials, JobIndex job, Duration JobResult::* measure) {
  Series series;
  for (const TimedTrial& trial : trials) {
    const JobResult& result = trial.report.results[job];
    series.samples.push_back(result.*measure);
    ++(result.restored() ? series.restored : series.executed);
  }
  return series;
}

/// A run in which every job started and lasted as it typically did.
RunReport typical_report(const Plan& plan, const std::vector<TimedTrial>& trials) {
  RunReport report;
  for (JobIndex job = 0; job < plan.jobs.size(); ++job) {
    report.results.push_back({.started = job_series(trials, job, &JobResult::started).median(),
                              .duration = job_series(trials, job, &JobResult::duration).median()});
  }
  return report;
}

PipelineSeries pipeline_series(const Plan& plan, const std::vector<TimedTrial>& trials) {
  PipelineSeries series;
  for (const TimedTrial& trial : trials) {
    const RunTotals totals = totals_of(plan, trial.report);
    series.samples.push_back(trial.duration);
    series.restored += totals.restored;
    series.executed += totals.jobs - totals.restored;

    if (trial.downloads) {
      series.downloads.push_back(*trial.downloads);
    }
  }

  const CriticalPath path = critical_path(plan, typical_report(plan, trials));
  series.critical_duration = path.duration;
  for (const JobIndex job : path.jobs) {
    series.critical_path.push_back(plan.jobs[job].name);
  }
  return series;
}

std::string why_executed_when_warm(const Trials& trials, JobIndex job) {
  for (std::size_t round = 0; round < trials.warm.size(); ++round) {
    const JobResult& warm = trials.warm[round].report.results[job];
    if (warm.restored()) {
      continue;
    }

    // That the cold run was not stored is the cause. That the warm run found nothing only follows from it.
    const CacheReport& cold = trials.cold[round].report.results[job].cache;
    const std::string& reason = cold.stored || cold.reason.empty() ? warm.cache.reason : cold.reason;
    return reason.empty() ? "it is not cached" : reason;
  }
  return {};
}

}  // namespace

Duration Series::median() const {
  std::vector<Duration> sorted = samples;
  std::ranges::sort(sorted);
  return (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
}

Duration Series::shortest() const {
  return std::ranges::min(samples);
}

Duration Series::longest() const {
  return std::ranges::max(samples);
}

double Comparison::speedup() const {
  return std::chrono::duration<double>(cold.median()) / std::max(warm.median(), Duration(1));
}

Comparison compare(const Trials& trials) {
  Comparison comparison{.cold = pipeline_series(trials.plan, trials.cold),
                        .warm = pipeline_series(trials.plan, trials.warm)};

  for (const JobIndex job : reported_jobs(trials.plan)) {
    comparison.jobs.push_back({.name = trials.plan.jobs[job].name,
                               .cold = job_series(trials.cold, job, &JobResult::duration),
                               .warm = job_series(trials.warm, job, &JobResult::duration),
                               .reason = why_executed_when_warm(trials, job)});
  }
  return comparison;
}

}  // namespace assay
