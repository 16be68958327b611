#include "report/terminal/summary.hpp"

#include <fmt/ranges.h>

#include "report/critical_path.hpp"
#include "report/terminal/progress.hpp"
#include "report/wording.hpp"
#include "support/text.hpp"
#include "tests/harness/catch.hpp"

namespace assay::test {
namespace {

Duration seconds_of(int count) {
  return std::chrono::seconds(count);
}

struct ImaginedRun {
  JobIndex add(Job job, JobResult result, std::string_view output = {}) {
    const JobIndex index = plan.jobs.size();
    job.argv = job.name == "all" ? Arguments() : Arguments{"x"};
    plan.jobs.push_back(std::move(job));
    plan.roles.push_back(Role::requested);
    tails.on(JobOutput{.job = index, .bytes = output});
    tails.on(JobFinished{index, result});
    report.results.push_back(std::move(result));
    return index;
  }

  [[nodiscard]] std::vector<std::string> summary() const { return summary_lines({plan, report, tails, {}}, {}); }

  Plan plan;
  RunReport report;
  LogTails tails{4096};
};

TEST_CASE("the summary tells what ran and why, what was restored, and how each failure ended") {
  ImaginedRun run;
  run.add({.name = "lint"}, {.state = JobState::passed, .saved = seconds_of(4), .cache = {CacheStatus::hit}});
  run.add({.name = "build"}, {.state = JobState::passed, .cache = {CacheStatus::miss, "a.ts changed"}}, "quiet\n");
  run.add(
      {.name = "e2e"},
      {.state = JobState::passed, .attempts = 2, .cache = {CacheStatus::miss, "it is flaky", false, Refusal::flaky}});
  run.add({.name = "te\nst"}, {.state = JobState::failed, .exit_code = 1},
          "10%\r\x1b[31mbad\x1b[0m\tone\r\n\a\xff\n\n");
  run.add({.name = "ship"}, {.state = JobState::skipped, .detail = "needs test"});
  run.add({.name = "docs"}, {.state = JobState::not_selected});
  run.add({.name = "all"}, {.state = JobState::skipped});
  run.report.hints = {"add a need"};

  CHECK(fmt::format("{}", fmt::join(run.summary(), "\n")) == R"(
restored from cache: lint
ran: build (a.ts changed)
ran, not stored: e2e (it is flaky)
flaky: e2e (passed only on a retry)
not selected: docs
skipped: ship (needs test)

te\x0ast: failed with exit code 1 after 0ms
  | bad     one
  | \x07\xff

hint: add a need
Failed. 6 jobs in 0ms: 1 failed, 1 skipped, 2 passed (1 flaky), 1 restored from cache (saved 4.0s), 1 not selected)");
}

TEST_CASE("the summary adds the errors that a failure's tail does not show") {
  ImaginedRun run;
  run.add({.name = "cc"},
          {.state = JobState::timed_out,
           .problems = {{"src/a.c", 1, 2, Severity::error, "early", "E1"},
                        {"src/a.c", 3, 4, Severity::warning, "mild"},
                        {"src/a.c", 5, 6, Severity::error, "late"}}},
          "a.c:5:6: error: late\n");

  CHECK_THAT(fmt::format("{}", fmt::join(run.summary(), "\n")),
             StartsWith("\ncc: timed out after 0ms, 2 errors, 1 warning\n  | a.c:5:6: error: late\n  src/a.c:1:2: "
                        "error: early [E1]\n\n"));
}

TEST_CASE("the summary stays short for 2,000 jobs") {
  const JobState state = GENERATE(JobState::passed, JobState::skipped, JobState::failed);
  ImaginedRun run;
  for (int number = 0; number < 2000; ++number) {
    const std::string name = fmt::format("job{}", number);
    run.add({.name = name}, {.state = state, .detail = name, .cache = {CacheStatus::miss, name}},
            std::string(9000, 'x'));
    run.report.hints.push_back(name);
  }

  const std::string text = fmt::format("{}", fmt::join(run.summary(), "\n"));
  CHECK(text.size() < 6000);
  CHECK_THAT(text, Contains("job10, job11, job12, job13 and 1986 more"));
}

TEST_CASE("a dry run says what would happen, and claims no pass") {
  ImaginedRun run;
  run.report.dry_run = true;
  run.add({.name = "lint"}, {.cache = {CacheStatus::hit}});
  run.add({.name = "build"}, {.cache = {CacheStatus::miss, "a.ts changed"}});

  CHECK(run.summary() == std::vector<std::string>{"lint: would be restored from cache",
                                                  "build: would run (a.ts changed)",
                                                  "Dry run. 2 jobs: 1 would run, 1 would be restored from cache"});
}

TEST_CASE("a run that selected nothing is not called a pass") {
  ImaginedRun run;
  run.add({.name = "docs"}, {.state = JobState::not_selected});

  CHECK(run.summary().back() == "Nothing to run. 1 job in 0ms: 1 not selected");
}

TEST_CASE("the critical path is the longest chain of needs") {
  ImaginedRun run;
  const JobIndex db = run.add({.name = "db", .service = Service()}, {.duration = seconds_of(9)});
  const JobIndex build = run.add({.name = "build"}, {.duration = seconds_of(1)});
  run.add({.name = "lint"}, {.duration = seconds_of(8)});
  const JobIndex all = run.add({.name = "all", .needs = {db, build}}, {.started = seconds_of(2)});
  const JobIndex test =
      run.add({.name = "test", .needs = {all}}, {.started = seconds_of(2), .duration = seconds_of(7)});

  const CriticalPath path = critical_path(run.plan, run.report);
  CHECK(path.jobs == std::vector{db, test});
  CHECK(path.duration == seconds_of(9));
}

TEST_CASE("the live view's rows fit any terminal") {
  ImaginedRun run;
  for (int number = 0; number < 12; ++number) {
    run.add({.name = fmt::format("@scope/café-package-{}#build", number)}, {});
  }
  Progress progress;
  progress.on(RunStarted{.plan = &run.plan, .estimates = {seconds_of(10), Duration()}});
  for (JobIndex job = 0; job < 12; ++job) {
    progress.on(JobStarted{.job = job, .restored = job == 2});
  }

  for (std::size_t width = 0; width < 120; ++width) {
    const std::vector<std::string> rows = progress.rows(seconds_of(3), width, width % 15);
    REQUIRE(rows.size() <= width % 15);
    for (const std::string& row : rows) {
      REQUIRE(shortened(visible_line(row), width) == visible_line(row));
    }
  }

  const std::vector<std::string> rows = progress.rows(seconds_of(3), 100, 5);
  CHECK_THAT(rows.at(0), Contains("3.0s of about 10.0s"));
  CHECK_THAT(rows.at(2), Contains("restored from cache"));
  CHECK_THAT(rows.at(4), Contains("0/12 done in 3.0s, 8 more running"));
}

}  // namespace
}  // namespace assay::test
