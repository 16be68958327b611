// `assay why`.

#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "cache/content_cache.hpp"
#include "cli/commands.hpp"
#include "cli/here.hpp"
#include "sandbox/environment.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

struct WhyFlags {
  std::string job;
  Arguments extra_arguments;
  std::string format = "text";
};

struct WhyAnswer {
  const Job* job = nullptr;
  ContentCache::Explanation explanation;

  [[nodiscard]] bool restored() const { return explanation.report.status == CacheStatus::hit; }
};

/// A group stands for the jobs in it.
std::vector<bool> jobs_asked_about(const Plan& plan) {
  std::vector<bool> asked(plan.jobs.size());
  for (JobIndex index = plan.jobs.size(); index-- > 0;) {
    const bool is_asked = asked[index] || plan.roles[index] == Role::requested;
    asked[index] = is_asked && !plan.jobs[index].is_group();
    for (const JobIndex need : plan.jobs[index].needs) {
      asked[need] = asked[need] || (is_asked && plan.jobs[index].is_group());
    }
  }
  return asked;
}

/// The needs are looked up as well, since what they would restore may be just what the job depends on.
std::vector<WhyAnswer> ask_why(const Workspace& workspace, const Plan& plan) {
  const Environment caller = caller_environment();
  ContentCache cache(workspace, plan, {.folder = cache_folder(workspace), .read_only = true}, caller);
  const std::vector<bool> asked = jobs_asked_about(plan);

  std::vector<WhyAnswer> answers;
  for (JobIndex index = 0; index < plan.jobs.size(); ++index) {
    if (asked[index]) {
      answers.push_back({&plan.jobs[index], cache.explain(index, Effort::all_differences)});
    } else {
      cache.explain(index, Effort::first_differences);
    }
  }
  return answers;
}

void print_answer(const WhyAnswer& answer) {
  const std::string name = printable(answer.job->name);
  if (answer.restored()) {
    fmt::print("{} would be {}\n", name, restored_label);
  } else if (!answer.job->cache) {
    fmt::print("{} would run, as it always does: it has no `cache`\n", name);
  } else {
    fmt::print("{} would run:\n", name);
  }

  for (const std::string& difference : answer.explanation.differences) {
    fmt::print("  {}\n", difference);
  }
  if (!answer.explanation.last_refusal.empty()) {
    fmt::print("  its last pass was not stored: {}\n", answer.explanation.last_refusal);
  }
}

Json why_document(const std::vector<WhyAnswer>& answers) {
  Json jobs = Json::array();
  for (const WhyAnswer& answer : answers) {
    const CacheReport& report = answer.explanation.report;
    jobs.push_back({{"name", valid_utf8(answer.job->name)},
                    {"restored", answer.restored()},
                    {"status", name_of(report.status)},
                    {"reason", text_or_null(report.reason)},
                    {"differences", answer.explanation.differences},
                    {"last_refusal", text_or_null(answer.explanation.last_refusal)}});
  }
  return {{"restored", std::ranges::all_of(answers, &WhyAnswer::restored)}, {"jobs", std::move(jobs)}};
}

int explain_jobs(const WhyFlags& flags) {
  const Workspace workspace = workspace_here();
  const Plan plan = make_plan(workspace, selection_here(workspace, {flags.job}, flags.extra_arguments));
  const std::vector<WhyAnswer> answers = ask_why(workspace, plan);

  if (flags.format == "json") {
    fmt::print("{}", dump_json(why_document(answers)));
  } else {
    std::ranges::for_each(answers, print_answer);
  }
  return 0;
}

}  // namespace

Command why_command() {
  const auto flags = std::make_shared<WhyFlags>();
  return {.name = "why",
          .summary = "Say whether a job would be restored now and, if not, what changed",
          .examples = {"assay why build", "assay why 'web#test' --format json"},
          .options = {{.names = "JOB", .help = "A name or glob", .target = &flags->job, .required = true},
                      {"--", "Arguments for the job, as for `run`", &flags->extra_arguments, "ARGUMENT"},
                      format_option(flags->format)},
          .run = [flags] { return explain_jobs(*flags); }};
}

}  // namespace assay
