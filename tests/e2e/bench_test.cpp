// `assay bench`, from outside.
#include <csignal>

#include "support/json.hpp"
#include "tests/harness/project.hpp"

namespace assay::test {
namespace {

void configure_bench_pipeline(const Project& project) {
  project.write("src/a.txt", "A");
  project.configure(R"(
    jobs:
      build: {run: tally build; mkdir -p dist; cp src/a.txt dist, cache: {outputs: [dist]}}
      unit: {run: tally unit; cat dist/a.txt, needs: [build], cache: true}
      deploy: {run: tally deploy, needs: [unit]}
      all: {needs: [deploy]}
  )");
  project.commit();
}

Json bench_report(const Project& project, const With& with = {}) {
  return project.assay({"bench", "--rounds", "2", "--format", "json"}, with).json();
}

}  // namespace

TEST_CASE("bench counts what really ran in each cold and warm run") {
  const Project project;
  configure_bench_pipeline(project);
  const Json report = bench_report(project);

  CHECK(project.executions("build") == 2);
  CHECK(project.executions("deploy") == 4);

  REQUIRE(report["jobs"].size() == 3);
  CHECK(report["jobs"][0]["name"] == "build");
  CHECK(report["jobs"][0]["cold"]["executed"] == 2);
  CHECK(report["jobs"][0]["warm"]["restored"] == 2);
  CHECK(report["jobs"][0]["reason"].is_null());
  CHECK(report["jobs"][2]["warm"]["executed"] == 2);
  CHECK(report["jobs"][2]["reason"].is_string());

  const Json& pipeline = report["pipeline"];
  CHECK(pipeline["cold"]["executed"] == 6);
  CHECK(pipeline["warm"]["restored"] == 4);
  CHECK(pipeline["cold"]["samples_ms"].size() == 2);
  CHECK(pipeline["cold"]["critical_path"]["jobs"] == Json::array({"build", "unit", "deploy"}));
}

TEST_CASE("bench shows progress apart from its report") {
  const Project project;
  configure_bench_pipeline(project);
  const Finished bench = project.assay({"bench", "unit", "--rounds", "1"});

  CHECK_THAT(bench.err, Contains("Round 1 of 1, cold") && Contains("Round 1 of 1, warm"));
  CHECK_THAT(bench.out, Contains("█") && Contains("1 restored from cache") && Contains("build > unit"));
  CHECK(project.executions("deploy") == 0);
}

TEST_CASE("bench neither uses nor changes the user's cache, and leaves nothing behind") {
  Project project;
  configure_bench_pipeline(project);
  const std::string cache = GENERATE(".assay/cache", "../elsewhere");
  if (cache == "../elsewhere") {
    project.env()["ASSAY_CACHE_DIR"] = project.scratch() + "/elsewhere";
  }

  project.warm_up();
  const std::string fingerprint = "find " + cache + " -type f -exec cksum {} + | sort";
  const std::string before = project.sh(fingerprint);
  bench_report(project);

  CHECK(project.executions("build") == 3);
  CHECK(project.sh(fingerprint) == before);
  CHECK(project.sh("ls -A .assay/bench; git status --porcelain").empty());
  CHECK(project.restored());
}

TEST_CASE("bench loses no file that the user wrote among a job's outputs") {
  const Project project;
  project.write("out/tracked.txt", "tracked");
  project.configure_build("echo made > out/made.txt", "{outputs: [out]}");
  project.commit();
  project.write("out/notes.txt", "by hand");

  bench_report(project);

  CHECK(project.read("out/tracked.txt") == "tracked");
  CHECK(project.read("out/notes.txt") == "by hand");
}

TEST_CASE("bench says why a job could not be stored") {
  const Project project;
  project.write("source.txt", "text");
  project.configure_build("echo more >> source.txt");
  project.commit();

  const Finished bench = project.assay({"bench", "--rounds", "1"});
  CHECK_THAT(bench.out, Contains("not restored: ") && Contains("source.txt") && Contains("No job was restored"));
}

TEST_CASE("bench reports the conditions that differ, and only as hashes") {
  const Project project;
  configure_bench_pipeline(project);
  project.write("../other/file");

  Json usual = bench_report(project)["conditions"];
  Json moved = bench_report(project, {.env = {{"TMPDIR", project.scratch() + "/other"}}})["conditions"];

  CHECK(usual["commit"] == project.git({"rev-parse", "HEAD"}));
  CHECK_THAT(usual.dump(), !Contains(project.scratch()));
  CHECK(usual["TMPDIR"] != moved["TMPDIR"]);

  moved["TMPDIR"] = usual["TMPDIR"];
  CHECK(usual == moved);
}

TEST_CASE("bench times a profile in stores of its own") {
  const Project project;
  project.configure(R"(
    profiles:
      native:
        checks:
          install: {run: tally install}
          unit: {run: tally unit, needs: [install], cacheable: true}
  )");
  project.write("package.json", R"({"name": "sample"})");
  project.write("package-lock.json", R"({"name": "sample", "lockfileVersion": 3, "packages": {"": {}}})");
  project.commit();

  const Json report = project.assay({"bench", "--profile", "native", "--rounds", "2", "--format", "json"}).json();

  CHECK(project.executions("install") == 4);
  CHECK(project.executions("unit") == 2);
  CHECK(report["jobs"][1]["warm"]["restored"] == 2);
  CHECK(report["pipeline"]["cold"]["downloads"] == Json::array({"cold", "cold"}));
  CHECK(report["pipeline"]["warm"]["downloads"] == Json::array({"reuse", "reuse"}));

  CHECK_FALSE(project.exists(project.home() + "/.cache/assay"));
  CHECK_FALSE(project.exists(project.home() + "/.local/state/assay"));
  CHECK_THAT(project.assay({"bench", "--profile", "other"}, {.status = 2}).err, Contains("other"));
}

TEST_CASE("bench gives no figures for a pipeline that fails") {
  const Project project;
  project.configure_build("echo the cause; exit 3");
  const Finished bench = project.assay({"bench"}, {.status = 1});

  CHECK(bench.out.empty());
  CHECK_THAT(bench.err, Contains("build failed") && Contains("the cause"));
  CHECK(project.executions() == 1);
}

TEST_CASE("bench refuses what it cannot time before anything runs") {
  const Project project;
  project.configure("jobs: {build: {run: tally build}, db: {run: sleeper, service: {ready: {log: up}}}}");

  CHECK_THAT(project.assay({"bench", "biuld"}, {.status = 2}).err, Contains("build"));
  CHECK_THAT(project.assay({"bench", "db"}, {.status = 2}).err, Contains("service"));
  CHECK_THAT(project.assay({"bench", "build", "--profile", "x"}, {.status = 2}).err, Contains("--profile"));
  project.assay({"bench", "--rounds", "0"}, {.status = 2});
  CHECK(project.executions() == 0);
}

TEST_CASE("a bench that is under way excludes another, and cleans up when interrupted") {
  const Project project;
  project.configure_build("sleeper");
  Started bench = project.start({"bench"});
  const pid_t job = project.sleepers(1).front();

  CHECK_THAT(project.assay({"bench"}, {.status = 1}).err, Contains("another"));

  bench.signal(SIGINT);
  CHECK(bench.finish(128 + SIGINT).out.empty());
  CHECK_FALSE(is_alive(job));
  CHECK(project.sh("ls -A .assay/bench").empty());
}

}  // namespace assay::test
