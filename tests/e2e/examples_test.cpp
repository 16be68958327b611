// The projects in examples/, with their real tools.
#include "support/json.hpp"
#include "tests/harness/project.hpp"

namespace assay::test {
namespace {

void copy_example(const Project& project, const std::string& name) {
  project.sh(R"(cp -R "$FROM/." . && rm -rf node_modules .assay)",
             {.env = {{"FROM", source_folder() + "/examples/" + name}}});
}

Words jobs_executed_by_a_run(const Project& project) {
  const Json report = project.run().json();

  Words names;
  for (const Json& job : report["jobs"]) {
    if (job["restored"] == false) {
      names.push_back(job["name"]);
    }
  }
  return names;
}

}  // namespace

TEST_CASE("the C example is restored, until a file that a job read changes") {
  const Project project;
  copy_example(project, "c-project");

  CHECK(jobs_executed_by_a_run(project).size() == 4);
  project.remove("out");
  CHECK(jobs_executed_by_a_run(project).empty());

  project.write("tests/sample.txt", "\n" + project.sh("tr '\\n' ' ' < tests/sample.txt") + "\n");
  CHECK(jobs_executed_by_a_run(project) == Words{"command"});
}

TEST_CASE("the npm example is restored, until a file that a job read changes") {
  const Project project;
  copy_example(project, "npm-workspace");

  // What `npm ci` would make, without the network.
  project.sh(R"(mkdir -p node_modules/.bin node_modules/@example && cd node_modules &&
                ln -s "$TOOLS/.bin/tsc" "$TOOLS/.bin/prettier" .bin &&
                ln -s ../../packages/words ../../packages/report @example)",
             {.env = {{"TOOLS", node_modules()}}});

  CHECK(jobs_executed_by_a_run(project).size() == 5);
  CHECK(jobs_executed_by_a_run(project).empty());

  project.sh("echo '// More to come.' >> packages/words/test/index.test.js");
  CHECK(jobs_executed_by_a_run(project) == Words{"format", "@example/words#test"});
}

TEST_CASE("the repository's own configuration is valid") {
  const Project project;
  project.configure(project.read(source_folder() + "/assay.yml"));

  CHECK(project.run({"--dry-run"}).json()["jobs"].size() == 3);
}

}  // namespace assay::test
