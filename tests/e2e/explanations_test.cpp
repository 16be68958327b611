// Why a job missed: in the report, and from `assay why`.

#include "support/json.hpp"
#include "tests/harness/project.hpp"

namespace assay::test {

TEST_CASE("why lists every difference from the nearest entry, and changes nothing") {
  const Project project;
  project.sh("mkdir src; echo 1 > src/declared; echo 1 > observed; echo 1 > src/gone");
  const auto configure = [&](const std::string& argument) {
    project.configure("jobs: {build: {argv: [cat, observed, " + argument + "], cache: {inputs: [src], env: [MODE]}}}");
  };
  configure("/dev/null");
  CHECK_THAT(project.assay({"why", "build"}).out, Contains("no earlier result"));
  project.run();
  CHECK(project.assay({"why", "build"}).out == "build would be restored from cache\n");

  configure("observed");
  project.sh("echo 2 > src/declared; echo 2 > observed; rm src/gone");
  const std::string cache_before = project.sh("cksum $(find .assay -type f)");
  const Json answer = project.assay({"why", "build", "--format", "json"}, {.env = {{"MODE", "x"}}}).json();

  CHECK(answer["restored"] == false);
  CHECK(answer["jobs"][0]["differences"] ==
        Json::array({"src/declared changed", "src/gone was removed", "argument 2 of the command changed",
                     "the variable MODE was added", "observed changed"}));
  CHECK(project.sh("cksum $(find .assay -type f)") == cache_before);
}

TEST_CASE("why takes into account what the needs would restore") {
  const Project project;
  project.write("word", "A");
  project.configure(R"(
    jobs:
      lib: {run: mkdir dist; cp word dist/, cache: {outputs: [dist]}}
      build: {run: tally build; ls; cat dist/*, needs: [lib], cache: {inputs: ["dist/**"]}}
  )");
  project.warm_up();

  project.remove("dist");
  CHECK_THAT(project.assay({"why", "build"}).out, Contains("would be restored"));
  CHECK_FALSE(project.exists("dist"));

  project.write("word", "B");
  CHECK_THAT(project.assay({"why", "build"}).out, Contains("it needs lib, which would run first"));
}

TEST_CASE("a variable is named, and its value is neither shown nor stored") {
  const Project project;
  project.configure_build("true", "{env: [KEY], pass_env: [TOKEN]}");
  project.warm_up("build", {.env = {{"KEY", "hidden-1"}, {"TOKEN", "hidden-2"}}});

  const Finished run = project.run({"-v"}, {.env = {{"KEY", "hidden-3"}}});
  CHECK(run.job()["cache"]["reason"] == "the variable KEY changed");
  CHECK_THAT(run.out + run.err, !Contains("hidden-"));
  project.sh("grep -r hidden- .assay", {.status = 1});
}

TEST_CASE("a dry run promises no hit to a job whose need would rewrite its files") {
  const Project project;
  project.write("word", "A");
  project.configure(R"(
    jobs:
      lib: {run: mkdir -p dist; cat word > dist/a, cache: true}
      build: {run: cat dist/a, needs: [lib], cache: true}
  )");
  project.run();

  project.write("word", "B");
  CHECK(project.run({"--dry-run"}).job()["cache"]["status"] == "miss");
}

TEST_CASE("reading another job's output without needing it is pointed out, even when the reader fails") {
  const Project project;
  project.configure(R"(
    jobs:
      lib: {run: mkdir dist; echo > dist/a, cache: {outputs: [dist]}}
      careless: {run: cat dist/a, cache: true}
      careful: {run: cat dist/a, needs: [lib], cache: true}
  )");

  CHECK_THAT(project.run({"careless"}, {.status = 1}).err, Contains("add lib to the needs of careless"));
  CHECK_THAT(project.run({"careful"}).err, !Contains("add lib"));
}

}  // namespace assay::test
