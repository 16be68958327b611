// The arithmetic and the wording of `assay bench`, on given times.
#include "orchestrator/bench/documents.hpp"
#include "tests/harness/catch.hpp"

namespace assay::test {
namespace {

/// A run of two independent jobs, `a` and `b`, with their times in milliseconds.
TimedTrial trial_of_two(int a, int b, CacheStatus status) {
  TimedTrial trial{.duration = std::chrono::milliseconds(std::max(a, b))};
  for (const int time : {a, b}) {
    trial.report.results.push_back(
        {.state = JobState::passed, .duration = std::chrono::milliseconds(time), .cache = {.status = status}});
  }
  return trial;
}

Trials trials_of_two() {
  return {.plan = {.jobs = {{.name = "a", .argv = {"true"}}, {.name = "b", .argv = {"true"}}},
                   .roles = {Role::requested, Role::requested}},
          .cold = {trial_of_two(100, 900, CacheStatus::miss), trial_of_two(300, 40, CacheStatus::miss),
                   trial_of_two(200, 50, CacheStatus::miss)},
          .warm = {trial_of_two(1, 3, CacheStatus::hit), trial_of_two(1, 2, CacheStatus::hit),
                   trial_of_two(1, 4, CacheStatus::hit)}};
}

}  // namespace

TEST_CASE("the median of an even number of runs lies between the middle two") {
  CHECK(Series{.samples = {Duration(7)}}.median() == Duration(7));
  CHECK(Series{.samples = {Duration(90), Duration(10), Duration(4), Duration(20)}}.median() == Duration(15));
}

TEST_CASE("one slow run moves neither a median nor the critical path") {
  const Comparison comparison = compare(trials_of_two());

  CHECK(comparison.jobs[1].cold.median() == std::chrono::milliseconds(50));
  CHECK(comparison.jobs[1].cold.longest() == std::chrono::milliseconds(900));
  CHECK(comparison.cold.critical_path == std::vector<std::string>{"a"});
  CHECK(comparison.warm.critical_path == std::vector<std::string>{"b"});
  CHECK_THAT(bench_text(comparison, {}), Contains("100.0 times as fast, and saves 297ms"));
}

TEST_CASE("no gain is claimed where cold and warm times overlap") {
  Trials trials = trials_of_two();
  trials.warm.back() = trial_of_two(1, 250, CacheStatus::hit);

  CHECK_THAT(bench_text(compare(trials), {}), Contains("no clear gain") && !Contains("as fast"));
}

}  // namespace assay::test
