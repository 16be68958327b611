#include "report/wording.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/escapes.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

std::string describe_state(const JobResult& result) {
  const std::string duration = format_duration(result.duration);
  if (result.restored()) {
    const bool saved = to_milliseconds(result.saved) > 0;
    return std::string(restored_label) + (saved ? ", saved " + format_duration(result.saved) : "");
  }

  switch (result.state) {
    case JobState::passed:
      return result.flaky() ? fmt::format("flaky, passed on attempt {} in {}", result.attempts, duration)
                            : "passed in " + duration;
    case JobState::failed:
      return fmt::format("failed{} after {}{}",
                         result.exit_code ? fmt::format(" with exit code {}", *result.exit_code) : "", duration,
                         result.attempts > 1 ? " and " + counted(result.attempts, "attempt") : "");
    case JobState::timed_out:
      return "timed out after " + duration;
    case JobState::not_selected:
      return "not selected";
    case JobState::error:
      return "could not be run";
    default:
      return std::string(name_of(result.state));
  }
}

std::string describe_dry_run(const Plan& plan, const RunReport& report) {
  const RunTotals totals = totals_of(plan, report);
  const auto hits = static_cast<std::size_t>(std::ranges::count_if(
      reported_jobs(plan), [&](JobIndex job) { return report.results[job].cache.status == CacheStatus::hit; }));

  return fmt::format("{}: {} would run, {} would be {}{}", counted(totals.jobs, "job"),
                     totals.jobs - hits - totals.not_selected, hits, restored_label,
                     totals.not_selected > 0 ? fmt::format(", {} not selected", totals.not_selected) : "");
}

}  // namespace

RunTotals totals_of(const Plan& plan, const RunReport& report) {
  RunTotals totals;
  for (const JobIndex job : reported_jobs(plan)) {
    const JobResult& result = report.results[job];
    const auto one_if = [](bool condition) { return condition ? 1U : 0U; };

    ++totals.jobs;
    totals.passed += one_if(result.state == JobState::passed && !result.restored());
    totals.restored += one_if(result.restored());
    totals.failed += one_if(is_failure(result.state));
    totals.skipped += one_if(result.state == JobState::skipped);
    totals.cancelled += one_if(result.state == JobState::cancelled);
    totals.not_selected += one_if(result.state == JobState::not_selected);
    totals.flaky += one_if(result.flaky());
    totals.saved += result.restored() ? result.saved : Duration();
  }
  return totals;
}

std::vector<JobIndex> reported_jobs(const Plan& plan) {
  std::vector<JobIndex> jobs;
  for (JobIndex job = 0; job < plan.jobs.size(); ++job) {
    if (!plan.jobs[job].is_group()) {
      jobs.push_back(job);
    }
  }
  return jobs;
}

std::string describe_result(const JobResult& result) {
  std::string text = describe_state(result);
  for (const Severity severity : {Severity::error, Severity::warning}) {
    if (const auto count = std::ranges::count(result.problems, severity, &Problem::severity); count > 0) {
      text += ", " + counted(static_cast<std::size_t>(count), name_of(severity));
    }
  }
  return result.detail.empty() ? text : fmt::format("{} ({})", text, printable(result.detail));
}

std::string describe_problem(const Problem& problem) {
  std::string text = problem.file;
  for (const auto& position : {problem.line, problem.column}) {
    text += position ? fmt::format(":{}", *position) : "";
  }

  const std::string message = first_line(problem.message);
  text += fmt::format(": {}: {}", name_of(problem.severity), message);
  return printable(problem.code && !message.starts_with(*problem.code) ? text + " [" + *problem.code + ']' : text);
}

std::string describe_cache(const CacheReport& cache) {
  if (cache.status == CacheStatus::hit || cache.reason.empty()) {
    return {};
  }
  return (cache.refusal ? "not stored: " : "") + printable(cache.reason);
}

std::string_view verdict_of(const Plan& plan, const RunReport& report) {
  const RunTotals totals = totals_of(plan, report);
  if (report.dry_run) {
    return "Dry run";
  }
  if (report.passed()) {
    return totals.jobs == totals.not_selected ? "Nothing to run" : "Passed";
  }
  return totals.failed == 0 && totals.cancelled > 0 ? "Cancelled" : "Failed";
}

std::string describe_run(const Plan& plan, const RunReport& report) {
  if (report.dry_run) {
    return describe_dry_run(plan, report);
  }

  std::string text;
  const auto add = [&](std::size_t count, std::string_view what, const std::string& aside = {}) {
    if (count > 0) {
      text += fmt::format("{} {} {}{}", text.empty() ? ':' : ',', count, what, aside.empty() ? "" : " (" + aside + ')');
    }
  };

  const RunTotals totals = totals_of(plan, report);
  add(totals.failed, "failed");
  add(totals.cancelled, "cancelled");
  add(totals.skipped, "skipped");
  add(totals.passed, report.passed() ? "ran" : "passed", totals.flaky > 0 ? fmt::format("{} flaky", totals.flaky) : "");
  add(totals.restored, restored_label, "saved " + format_duration(totals.saved));
  add(totals.not_selected, "not selected");
  return fmt::format("{} in {}{}", counted(totals.jobs, "job"), format_duration(report.duration), text);
}

std::string list_of_jobs(const Plan& plan, const std::vector<JobIndex>& jobs) {
  constexpr std::size_t most_names = 6;
  const std::size_t named = jobs.size() <= most_names ? jobs.size() : most_names - 2;

  std::string text;
  for (std::size_t at = 0; at < named; ++at) {
    text += (at > 0 ? ", " : "") + printable(plan.jobs[jobs[at]].name);
  }
  return named < jobs.size() ? fmt::format("{} and {} more", text, jobs.size() - named) : text;
}

std::string visible_line(std::string_view line) {
  std::string scratch;
  std::string spaced;
  for (const char byte : visible_text(line, KeptEscapes::none, scratch)) {
    spaced.append(byte == '\t' ? 8 - spaced.size() % 8 : 1, byte == '\t' ? ' ' : byte);
  }
  return printable(spaced);
}

}  // namespace assay
