// A value from `pass_env` is shown nowhere and kept nowhere.

#include <csignal>

#include "support/json.hpp"
#include "tests/harness/project.hpp"

namespace assay::test {

TEST_CASE("a run and its restore both show a secret masked, and lose nothing that only starts like it") {
  Project project;
  project.env()["TOKEN"] = "hidden-token";
  project.configure_build("echo $TOKEN; printf hid", "{pass_env: [TOKEN]}");

  CHECK(project.assay({"run", "--output", "raw"}).out == "***\nhid");
  CHECK(project.assay({"run", "--output", "raw"}).out == "***\nhid");
  CHECK(project.executions() == 1);
}

TEST_CASE("no kind of job gets a secret into any store or report") {
  Project project;
  project.env()["TOKEN"] = GENERATE(as<std::string>(), "hidden-token", "/hidden-token");
  project.env()["GITHUB_ACTIONS"] = "true";
  project.env()["GITHUB_STEP_SUMMARY"] = project.scratch() + "/summary.md";
  project.configure(R"(
    jobs:
      cached: {run: echo $TOKEN, cache: {pass_env: [TOKEN]}}
      long: {run: seq 100000; echo $TOKEN}
      failing:
        run: 'echo "a.c:1:1: error: $TOKEN" >&2; exit 1'
        problems: [gcc]
      coloured: {run: echo $TOKEN | grep --color=always den; exit 1}
      service: {run: echo up $TOKEN; exec sleeper, service: {ready: {log: up /?hidden}}}
      served: {run: "true", needs: [service]}
  )");

  const Finished run = project.run({"cached", "long", "failing", "coloured", "served", "--junit", "../junit.xml",
                                    "--sarif", "../sarif.json", "--trace", "../trace.json"},
                                   {.status = 1});
  CHECK(run.job("served")["state"] == "passed");
  CHECK(run.job("failing")["problems"][0]["message"] == "***");
  CHECK_THAT(run.out + run.err, !Contains("-token"));
  CHECK_THAT(project.read("../junit.xml"), Contains("error: ***"));
  CHECK_THAT(project.assay({"logs", "long"}).out, Contains("100000\n***\n"));
  project.sh("grep -r -e -token .assay ../junit.xml ../sarif.json ../trace.json ../summary.md", {.status = 1});

  project.assay({"cache", "export", "../bundle"});
  const With elsewhere{.env = {{"ASSAY_CACHE_DIR", project.scratch() + "/other"}}};
  project.assay({"cache", "import", "../bundle"}, elsewhere);
  project.sh("grep -r -e -token ../other", {.status = 1});
}

TEST_CASE("a service that --watch keeps has its secrets masked between runs") {
  Project project;
  project.env()["TOKEN"] = "hidden-token";
  const Gate& gate = project.gate("later");
  project.configure(R"(
    jobs:
      dev: {run: gate later; echo "with $TOKEN."; exec sleeper, service: true}
      other: {run: "true", cache: {pass_env: [TOKEN]}}
  )");

  Started watch = project.start({"run", "--watch", "dev"});
  watch.await_output("Passed");
  gate.open();
  watch.await_output("dev | with ");

  watch.signal(SIGINT);
  CHECK_THAT(watch.finish(130).out, Contains("dev | with ***."));
}

}  // namespace assay::test
