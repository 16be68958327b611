// A Chrome trace: one bar for each job that ran or was restored, in as few lanes as keep the bars apart.
#include <algorithm>
#include <set>

#include "report/ci/documents.hpp"
#include "report/critical_path.hpp"
#include "report/wording.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

Json trace_label(std::string_view kind, std::size_t lane, const std::string& name) {
  return {{"name", kind}, {"ph", "M"}, {"pid", 1}, {"tid", lane}, {"args", {{"name", name}}}};
}

Json trace_bar(const Job& job, const JobResult& result, std::size_t lane, bool critical) {
  return {
      {"name", valid_utf8(job.name)},
      {"cat", result.restored() ? restored_label : name_of(result.state)},
      {"ph", "X"},
      {"ts", result.started.count()},
      {"dur", result.duration.count()},
      {"pid", 1},
      {"tid", lane},
      {"args",
       {{"result", describe_result(result)}, {"cache", describe_cache(result.cache)}, {"critical_path", critical}}}};
}

}  // namespace

std::string trace_document(const FinishedRun& run) {
  const std::vector<JobResult>& results = run.report.results;
  std::vector<JobIndex> jobs = reported_jobs(run.plan);
  std::erase_if(jobs, [&](JobIndex job) {
    const JobResult& result = results[job];
    return result.state != JobState::passed && !is_failure(result.state) && result.duration == Duration();
  });
  std::ranges::sort(jobs, {}, [&](JobIndex job) { return std::pair(results[job].started, job); });

  const std::vector<JobIndex> path = critical_path(run.plan, run.report).jobs;
  const std::set<JobIndex> critical(path.begin(), path.end());

  Json events = Json::array({trace_label("process_name", 0, "assay")});
  std::vector<Duration> lane_ends;
  for (const JobIndex job : jobs) {
    const JobResult& result = results[job];
    const auto vacant = std::ranges::find_if(lane_ends, [&](Duration end) { return end <= result.started; });
    const auto lane = static_cast<std::size_t>(vacant - lane_ends.begin());
    if (lane == lane_ends.size()) {
      lane_ends.emplace_back();
      events.push_back(trace_label("thread_name", lane + 1, "lane"));
    }

    lane_ends[lane] = result.started + result.duration;
    events.push_back(trace_bar(run.plan.jobs[job], result, lane + 1, critical.contains(job)));
  }
  return dump_json({{"displayTimeUnit", "ms"}, {"traceEvents", std::move(events)}}, -1);
}

}  // namespace assay
