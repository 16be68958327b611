// Which variables reach a cached job, and how `PATH` counts.
#include "tests/e2e/what_counts/miss_reason.hpp"

namespace assay::test {
namespace {

std::string printed(const Project& project, const Variables& variables) {
  return project.assay({"run", "--output", "raw"}, {.env = variables}).out;
}

}  // namespace

TEST_CASE("a variable reaches a job, and counts, if a tool obeys it or the job names it") {
  const auto [name, command] = GENERATE(table<std::string, std::string>({{"GOOS", "env | sed -n s/^G..S=//p"},
                                                                         {"BASE_PATH", "echo $BASE_PATH"},
                                                                         {"BASE_PATH", "sh inner.sh"},
                                                                         {"BASE_PATH", "sh outer.sh"}}));
  const Project project;
  project.write("inner.sh", "echo $BASE_PATH");
  project.write("outer.sh", ". ./inner.sh");
  project.configure_build(command);
  project.run();

  CHECK(printed(project, {{name, "one"}}) == "one\n");
  CHECK(printed(project, {{name, "two"}}) == "two\n");
  CHECK(project.restored("build", {.env = {{name, "one"}, {"UNNAMED", "1"}}}));
  CHECK(project.restored());
  CHECK(project.executions() == 3);
}

TEST_CASE("a job that first meets a variable's name while it runs is run again with it") {
  const Project project;
  project.write("inner.sh", "mkdir -p dist; test -e dist/base || echo $BASE_PATH > dist/base");
  project.write("outer.sh", ". ./inner.sh");
  project.configure_build("sh outer.sh");

  const With with{.env = {{"BASE_PATH", "/cdn/"}}};
  CHECK_THAT(project.run({}, with).err, Contains("its sources name BASE_PATH"));
  CHECK(project.read("dist/base") == "/cdn/\n");
  CHECK(project.restored("build", with));
}

TEST_CASE("a secret that a source names is held back, with advice") {
  const Project project;
  project.write("publish.sh", "echo ${NPM_TOKEN-none}");
  project.configure_build("sh publish.sh");

  const Finished run = project.assay({"run", "--output", "raw"}, {.env = {{"NPM_TOKEN", "twenty-bytes-of-text"}}});
  CHECK(run.out == "none\n");
  CHECK_THAT(run.err, Contains("pass_env: [NPM_TOKEN]"));
}

TEST_CASE("an output that holds a passed secret is not stored") {
  const Project project;
  project.configure_build("mkdir dist; echo $TOKEN > dist/config", "{pass_env: [TOKEN]}");

  CHECK(project.run({}, {.env = {{"TOKEN", "twenty-bytes-of-text"}}}).job()["cache"]["refusal"] == "secret");
  project.sh("! grep -rq twenty-bytes .assay");
}

TEST_CASE("PATH counts by what its searches find") {
  Project project;
  project.configure_build("cat /dev/null; command -v optional || true");
  project.warm_up();

  project.env()["PATH"] = project.home() + "/more:" + project.env()["PATH"] + ":/nowhere";
  project.write(project.home() + "/more/unused", "#!/bin/sh\n", 0755);
  CHECK(project.restored());

  const std::string name = GENERATE("cat", "optional");
  project.write(project.home() + "/more/" + name, "#!/bin/sh\n", 0755);
  CHECK(miss_reason(project) == fmt::format("PATH now leads {0} to ~/more/{0}", name));
}

TEST_CASE("PATH counts by its text where that shows") {
  Project project;
  project.configure_build(GENERATE("echo $PATH", "mkdir -p dist; echo $PATH > dist/path"));
  project.warm_up();

  project.env()["PATH"] += ":/nowhere";
  CHECK(miss_reason(project) == "the variable PATH changed");
}

}  // namespace assay::test
