// GitHub Actions: annotations for problems and failures, and the step's summary.
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <span>

#include "report/ci/documents.hpp"
#include "report/report_environment.hpp"
#include "report/terminal/github_sink.hpp"
#include "report/wording.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

/// GitHub shows only the first ten of each level for a step. The rest are lines in its log.
constexpr std::size_t annotations_per_level = 50;

// Together these keep a summary below GitHub's 1 MiB, above which it drops all of it.
constexpr std::size_t step_summary_rows = 200;
constexpr std::size_t step_summary_tails = 10;
constexpr std::size_t github_tail_lines = 20;
constexpr std::size_t github_text_length = 200;

std::string problem_annotation(const Problem& problem, std::string title, const SourceRoot& root) {
  WorkflowProperties properties{{"file", root.locate(problem.file)}};
  if (problem.line) {
    properties.emplace_back("line", std::to_string(*problem.line));
  }
  if (problem.column) {
    properties.emplace_back("col", std::to_string(*problem.column));
  }
  properties.emplace_back("title", problem.code ? title + ": " + *problem.code : std::move(title));

  const std::string_view level = problem.severity == Severity::info ? "notice" : name_of(problem.severity);
  return workflow_command(level, problem.message, properties);
}

std::string github_tail(const FinishedRun& run, JobIndex job, std::string_view indent) {
  std::string text;
  for (const std::string& line : run.tails.lines(job, github_tail_lines)) {
    text += fmt::format("\n{}{}", indent, shortened(line, github_text_length));
  }
  return text;
}

/// Markdown lets any punctuation be escaped.
std::string markdown_text(std::string_view text) {
  std::string escaped;
  for (const char byte : shortened(printable(text), github_text_length)) {
    escaped += std::ispunct(static_cast<unsigned char>(byte)) != 0 ? std::string{'\\', byte} : std::string{byte};
  }
  return escaped;
}

}  // namespace

std::vector<std::string> github_annotations(const FinishedRun& run) {
  const SourceRoot root(run.plan.root);
  std::vector<std::string> commands;
  std::array<std::size_t, 3> counts{};
  const auto has_room = [&](Severity level) {
    return counts.at(static_cast<std::size_t>(level))++ < annotations_per_level;
  };

  for (const JobIndex job : reported_jobs(run.plan)) {
    const JobResult& result = run.report.results[job];
    const std::string name = printable(run.plan.jobs[job].name);
    const std::string title = result.restored() ? fmt::format("{} ({})", name, restored_label) : name;

    for (const Problem& problem : result.problems) {
      if (has_room(problem.severity)) {
        commands.push_back(problem_annotation(problem, title, root));
      }
    }

    const bool explained = std::ranges::count(result.problems, Severity::error, &Problem::severity) > 0;
    if (is_failure(result.state) && !explained && has_room(Severity::error)) {
      commands.push_back(
          workflow_command("error", describe_result(result) + github_tail(run, job, ""), {{"title", title}}));
    } else if (result.flaky() && has_room(Severity::warning)) {
      commands.push_back(workflow_command("warning", describe_result(result), {{"title", title}}));
    }
  }
  return commands;
}

std::string github_step_summary(const FinishedRun& run) {
  const std::vector<JobResult>& results = run.report.results;
  std::vector<JobIndex> jobs = reported_jobs(run.plan);
  std::ranges::sort(jobs, {}, [&](JobIndex job) {
    const JobResult& result = results[job];
    return std::tuple(!is_failure(result.state), result.state == JobState::not_selected, result.restored(), job);
  });

  std::string text = fmt::format("\n### Assay: {}\n\n{}\n\n| Job | Result | Cache |\n|---|---|---|\n",
                                 verdict_of(run.plan, run.report), describe_run(run.plan, run.report));
  for (const JobIndex job : std::span(jobs).first(std::min(jobs.size(), step_summary_rows))) {
    text +=
        fmt::format("| {} | {} | {} |\n", markdown_text(run.plan.jobs[job].name),
                    markdown_text(describe_result(results[job])), markdown_text(describe_cache(results[job].cache)));
  }
  if (jobs.size() > step_summary_rows) {
    text += fmt::format("| and {} more | | |\n", jobs.size() - step_summary_rows);
  }

  // No text can end an indented code block, as it could a fenced one.
  for (const JobIndex job : std::span(jobs).first(std::min(jobs.size(), step_summary_tails))) {
    if (const std::string tail = github_tail(run, job, "    "); !tail.empty()) {
      text += fmt::format("\n#### {}\n{}\n", markdown_text(run.plan.jobs[job].name), tail);
    }
  }
  return text;
}

}  // namespace assay
