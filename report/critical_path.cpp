#include "report/critical_path.hpp"

#include <algorithm>
#include <optional>

namespace assay {
namespace {

/// What each job adds to a chain.
std::vector<Duration> chain_weights(const Plan& plan, const RunReport& report) {
  std::vector<Duration> weights;
  for (JobIndex job = 0; job < plan.jobs.size(); ++job) {
    const JobResult& result = report.results[job];
    weights.push_back(result.duration);

    for (const JobIndex need : plan.jobs[job].needs) {
      const Duration until_started = result.started - report.results[need].started;
      if (plan.jobs[need].service && until_started > Duration()) {
        weights[need] = std::min(weights[need], until_started);
      }
    }
  }
  return weights;
}

}  // namespace

CriticalPath critical_path(const Plan& plan, const RunReport& report) {
  std::vector<Duration> lengths = chain_weights(plan, report);
  std::vector<std::optional<JobIndex>> previous(lengths.size());
  std::optional<JobIndex> last;

  const auto keep_longer = [&](std::optional<JobIndex>& best, JobIndex job) {
    if (lengths[job] > (best ? lengths[*best] : Duration())) {
      best = job;
    }
  };
  for (JobIndex job = 0; job < lengths.size(); ++job) {
    std::optional<JobIndex>& longest = previous[job];
    for (const JobIndex need : plan.jobs[job].needs) {
      keep_longer(longest, need);
    }
    lengths[job] += longest ? lengths[*longest] : Duration();
    keep_longer(last, job);
  }

  CriticalPath path{.duration = last ? lengths[*last] : Duration()};
  for (; last; last = previous[*last]) {
    if (!plan.jobs[*last].is_group()) {
      path.jobs.push_back(*last);
    }
  }
  std::ranges::reverse(path.jobs);
  return path;
}

}  // namespace assay
