#include "report/run_document.hpp"

#include "report/reporters.hpp"
#include "report/wording.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

Json cache_report_json(const CacheReport& cache) {
  return {{"status", name_of(cache.status)},
          {"reason", text_or_null(cache.reason)},
          {"stored", cache.stored},
          {"refusal", text_or_null(cache.refusal ? name_of(*cache.refusal) : "")}};
}

Json run_totals_json(const RunTotals& totals) {
  return {{"jobs", totals.jobs},
          {"passed", totals.passed + totals.restored},
          {"failed", totals.failed},
          {"skipped", totals.skipped},
          {"cancelled", totals.cancelled},
          {"not_selected", totals.not_selected},
          {"restored", totals.restored},
          {"flaky", totals.flaky},
          {"saved_ms", to_milliseconds(totals.saved)}};
}

}  // namespace

Json problem_json(const Problem& problem) {
  return {{"file", valid_utf8(problem.file)},       {"line", or_null(problem.line)},
          {"column", or_null(problem.column)},      {"severity", name_of(problem.severity)},
          {"message", valid_utf8(problem.message)}, {"code", text_or_null(problem.code.value_or(""))}};
}

Json job_json(std::string_view name, const JobResult& result) {
  Json job{{"name", valid_utf8(name)},
           {"state", name_of(result.state)},
           {"exit_code", or_null(result.exit_code)},
           {"restored", result.restored()},
           {"flaky", result.flaky()},
           {"attempts", result.attempts},
           {"detail", text_or_null(result.detail)},
           {"started_ms", to_milliseconds(result.started)},
           {"duration_ms", to_milliseconds(result.duration)},
           {"saved_ms", to_milliseconds(result.saved)},
           {"cache", cache_report_json(result.cache)}};

  Json& problems = job["problems"] = Json::array();
  for (const Problem& problem : result.problems) {
    problems.push_back(problem_json(problem));
  }
  return job;
}

Json run_json(const Plan& plan, const RunReport& report) {
  Json run{{"passed", report.passed()},
           {"dry_run", report.dry_run},
           {"duration_ms", to_milliseconds(report.duration)},
           {"totals", run_totals_json(totals_of(plan, report))},
           {"hints", Json::array()},
           {"jobs", Json::array()}};

  for (const std::string& hint : report.hints) {
    run["hints"].push_back(valid_utf8(hint));
  }
  for (JobIndex job = 0; job < plan.jobs.size(); ++job) {
    run["jobs"].push_back(job_json(plan.jobs[job].name, report.results[job]));
  }
  return run;
}

std::string run_document(const Plan& plan, const RunReport& report) {
  return dump_json(run_json(plan, report));
}

}  // namespace assay
