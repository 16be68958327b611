#include "serve/api/run_documents.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>

#include "jobs/job_names.hpp"
#include "report/critical_path.hpp"
#include "report/run_document.hpp"
#include "report/wording.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

constexpr std::size_t most_names_in_title = 4;

/// The requested jobs; if they are many, their names without the packages; if those are many too, just a count.
std::string run_title(const RecordedRun& run) {
  std::vector<std::string_view> names;
  std::set<std::string_view> bare_names;
  for (const RecordedJob& job : run.jobs) {
    if (job.planned.role == Role::requested) {
      names.emplace_back(job.planned.name);
      bare_names.insert(bare_name(job.planned.name));
    }
  }

  if (names.empty() || bare_names.size() > most_names_in_title) {
    return counted(names.size(), "job");
  }
  if (names.size() > most_names_in_title) {
    names.assign(bare_names.begin(), bare_names.end());
  }
  return valid_utf8(fmt::format("{}", fmt::join(names, ", ")));
}

Json run_counts_json(const RecordedRun& run) {
  const auto count = [&](auto has) { return std::ranges::count_if(run.jobs, has); };
  const auto is_reported = [](const RecordedJob& job) {
    return job.planned.kind != journal::JobKind::group && job.planned.role != Role::left_out;
  };
  const auto count_results = [&](auto has) {
    return count([&](const RecordedJob& job) { return is_reported(job) && job.result && has(*job.result); });
  };

  return {{"jobs", count(is_reported)},
          {"passed", count_results([](const JobResult& result) { return result.state == JobState::passed; })},
          {"failed", count_results([](const JobResult& result) { return is_failure(result.state); })},
          {"restored", count_results([](const JobResult& result) { return result.restored(); })},
          {"missed", count_results([](const JobResult& result) {
             return result.cache.status == CacheStatus::miss || result.cache.status == CacheStatus::refused;
           })}};
}

Json names_json(const RecordedRun& run, const auto& indexes) {
  Json names = Json::array();
  for (const auto index : indexes) {
    names.push_back(valid_utf8(run.jobs.at(index).planned.name));
  }
  return names;
}

Json recorded_job_json(const RecordedRun& run, const RecordedJob& job) {
  Json document = job_json(job.planned.name, job.result.value_or(JobResult()));
  document["state"] = state_word(run, job);
  document["restored"] = job.restored;
  document["started_ms"] = job.started ? Json(to_milliseconds(*job.started)) : Json();
  if (!job.result) {
    document["cache"] = nullptr;
  }

  document["omitted_problems"] = job.omitted_problems;
  document["kind"] = name_of(job.planned.kind);
  document["requested"] = job.planned.role == Role::requested;
  document["needs"] = names_json(run, job.planned.needs);
  return document;
}

/// Rebuilds as much of the plan and the report as `critical_path` reads.
std::vector<JobIndex> critical_jobs(const RecordedRun& run) {
  Plan plan;
  RunReport report;
  for (const RecordedJob& recorded : run.jobs) {
    const journal::PlannedJob& planned = recorded.planned;
    Job& job = plan.jobs.emplace_back();
    job.needs.assign(planned.needs.begin(), planned.needs.end());
    job.argv.resize(planned.kind == journal::JobKind::group ? 0 : 1);
    if (planned.kind == journal::JobKind::service) {
      job.service.emplace();
    }
    report.results.push_back(recorded.result.value_or(JobResult()));
  }
  return critical_path(plan, report).jobs;
}

}  // namespace

std::string_view name_of(journal::JobKind kind) {
  return std::array{"command", "group", "service"}.at(static_cast<std::size_t>(kind));
}

std::string_view state_word(const RecordedRun& run, const RecordedJob& job) {
  if (job.result || run.state != RunState::running) {
    return name_of(job.result ? job.result->state : JobState::cancelled);
  }
  if (job.ready) {
    return "ready";
  }
  return job.started ? "running" : "waiting";
}

Json run_summary_json(const RecordedRun& run) {
  Duration executed{};
  Duration saved{};
  for (const RecordedJob& job : run.jobs) {
    if (job.result && job.planned.kind == journal::JobKind::command) {
      executed += job.restored ? Duration() : job.result->duration;
      saved += job.result->saved;
    }
  }

  const bool running = run.state == RunState::running;
  return {
      {"id", run.id},
      {"title", run_title(run)},
      {"state", name_of(run.state)},
      {"started_at", format_timestamp(run.started)},
      {"duration_ms", to_milliseconds(running ? std::max(run.duration, timestamp_now() - run.started) : run.duration)},
      {"executed_ms", to_milliseconds(executed)},
      {"saved_ms", to_milliseconds(saved)},
      {"counts", run_counts_json(run)}};
}

Json run_outcome_json(const RecordedRun& run) {
  Json document = run_summary_json(run);
  Json& jobs = document["jobs"] = Json::array();
  for (const RecordedJob& job : run.jobs) {
    jobs.push_back(
        {{"name", valid_utf8(job.planned.name)}, {"state", state_word(run, job)}, {"restored", job.restored}});
  }
  return document;
}

Json run_detail_json(const RecordedRun& run) {
  Json jobs = Json::array();
  for (const RecordedJob& job : run.jobs) {
    jobs.push_back(recorded_job_json(run, job));
  }

  Json notices = Json::array();
  for (const journal::Noticed& notice : run.notices) {
    notices.push_back({{"severity", name_of(notice.severity)}, {"text", valid_utf8(notice.text)}});
  }

  Json document = run_summary_json(run);
  document["jobs"] = std::move(jobs);
  document["critical_path"] = run.state == RunState::running ? Json::array() : names_json(run, critical_jobs(run));
  document["notices"] = std::move(notices);
  return document;
}

}  // namespace assay
