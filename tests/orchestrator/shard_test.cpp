// Splitting a plan over runners.
#include "orchestrator/select/shard.hpp"

#include <algorithm>
#include <random>

#include "jobs/selection.hpp"
#include "tests/harness/catch.hpp"
#include "tests/jobs/configured_folder.hpp"

namespace assay::test {
namespace {

std::vector<JobIndex> jobs_of_shard(Plan plan, Shard shard) {
  keep_shard(plan, shard);
  std::vector<JobIndex> kept;
  for (JobIndex job = 0; job < plan.jobs.size(); ++job) {
    if (plan.roles[job] != Role::left_out) {
      kept.push_back(job);
    }
  }
  return kept;
}

Plan random_shardable_plan(std::mt19937& random) {
  std::vector<Job> jobs(1 + random() % 30);
  std::vector<JobIndex> requested{jobs.size() - 1};
  for (JobIndex job = 0; job < jobs.size(); ++job) {
    jobs[job].argv.resize(random() % 5 == 0 ? 0 : 1);
    for (JobIndex need = 0; need < job; ++need) {
      jobs[job].needs.resize(jobs[job].needs.size() + (random() % 12 == 0 ? 1 : 0), need);
    }
    requested.resize(requested.size() + random() % 2, job);
  }
  return make_plan("/", jobs, requested);
}

}  // namespace

TEST_CASE("shards cover every job, and each keeps the needs of its own") {
  std::mt19937 random(3);  // NOLINT(cert-msc*): repeatable on purpose
  for (int round = 0; round < 300; ++round) {
    const Plan plan = random_shardable_plan(random);
    const auto count = static_cast<unsigned>(1 + random() % 6);
    std::vector<bool> covered(plan.jobs.size());

    for (unsigned number = 1; number <= count; ++number) {
      const std::vector<JobIndex> kept = jobs_of_shard(plan, {number, count});
      for (const JobIndex job : kept) {
        covered[job] = true;
        REQUIRE(std::ranges::includes(kept, plan.jobs[job].needs));
      }
    }
    for (JobIndex job = 0; job < plan.jobs.size(); ++job) {
      REQUIRE((covered[job] || plan.jobs[job].is_group()));
    }
  }
}

TEST_CASE("jobs that share a need share a shard, even behind a group") {
  const Workspace workspace = ConfiguredFolder().load(R"(
default: [all]
jobs:
  all: {needs: [t1, t2, t3, t4]}
  t1: {run: x, needs: [a]}
  t2: {run: x, needs: [b]}
  t3: {run: x, needs: [a]}
  t4: {run: x, needs: [b]}
  a: {run: x}
  b: {run: x}
)");
  const Plan plan = make_plan(workspace, {});

  CHECK(names_at(plan.jobs, jobs_of_shard(plan, {1, 2})) == "a t1 t3");
  CHECK(names_at(plan.jobs, jobs_of_shard(plan, {2, 2})) == "b t2 t4");
  CHECK(jobs_of_shard(plan, {1, 1}).size() == 7);
  CHECK(jobs_of_shard(plan, {4, 4}).size() == 2);
  CHECK(jobs_of_shard(plan, {5, 5}).empty());
}

TEST_CASE("a malformed shard is refused") {
  CHECK(parse_shard("2/4").number == 2);
  for (const char* text : {"0/3", "4/3", "1", "1/", "/2", "a/b", "1/2/3", "-1/2", "1/99999999999"}) {
    CHECK_THROWS_WITH(parse_shard(text), Contains("as in 2/4"));
  }
}

}  // namespace assay::test
