// What a job makes of the files of jobs that it does not need.
#include "tests/e2e/what_counts/miss_reason.hpp"

namespace assay::test {
namespace {

void configure_beside_generator(const Project& project, const std::string& command, const std::string& needs = "") {
  project.configure(fmt::format(R"(
    jobs:
      build: {{run: {}, cache: true, needs: [{}]}}
      generate: {{run: mkdir -p dist; cp name dist/$(cat name).js, cache: {{outputs: [dist]}}}}
  )",
                                Json("tally build; " + command).dump(), needs));
  project.write("name", "one");
}

}  // namespace

TEST_CASE("a sibling's files count only if the job does more than come across them") {
  const auto [command, counts] = GENERATE(table<std::string, bool>({{"find . -name '*.test'", false},
                                                                    {"ls -R > /dev/null", false},
                                                                    {"find . -name '*.js'", true},
                                                                    {"find . -name '*.js' -exec cat {} +", true},
                                                                    {"ls dist 2>&1 | wc -l", true}}));
  const Project project;
  configure_beside_generator(project, command);
  project.run({"generate"});
  project.warm_up();

  project.write("name", "two");
  project.run({"generate"});
  CHECK(project.restored() == !counts);
  project.remove("dist");
  CHECK(project.restored() == !counts);
}

TEST_CASE("the files of a job that is needed count, and so does the user's among a sibling's") {
  const Project project;
  const bool is_needed = GENERATE(true, false);
  configure_beside_generator(project, "find . -name '*.test'", is_needed ? "generate" : "");
  project.run({"generate"});
  project.warm_up();

  project.write(is_needed ? "name" : "dist/mine", "two");
  CHECK_FALSE(project.restored());
}

TEST_CASE("a sibling's folder that appears during a crawl does not keep it from being stored") {
  Project project;
  const Gate& listed = project.gate("listed");
  const Gate& written = project.gate("written");
  const Gate& done = project.gate("done");
  project.configure(R"(
    jobs:
      build: {run: tally build; ls; gate listed, cache: true}
      generate: {run: gate written; mkdir dist; echo > dist/a; gate done, cache: true}
  )");

  Started run = project.start({"run", "-j", "2", "--format", "json"});
  listed.await_arrivals();
  written.open();
  done.await_arrivals();
  listed.open();
  run.await_output("build: passed");
  done.open();

  CHECK(run.finish().json()["hints"].empty());
  CHECK(project.restored());
}

TEST_CASE("a job that reads a sibling's file is told to need it") {
  const Project project;
  configure_beside_generator(project, "cat dist/one.js; true");
  CHECK_THAT(project.run().err, Contains("add generate to the needs of build"));
}

TEST_CASE("jobs that read each other's files get no advice that cannot be followed") {
  const Project project;
  project.configure(R"(
    jobs:
      build: {run: cat dist/b; mkdir -p dist; echo > dist/a, cache: true}
      other: {run: cat dist/a; mkdir -p dist; echo > dist/b, cache: true}
  )");
  CHECK(project.run({"-j", "1"}).json()["hints"].empty());
}

}  // namespace assay::test
