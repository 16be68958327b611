// The web page in headless Chromium. Each test sets up a project, and visits.mjs does what a user would do there.
#include "tests/e2e/serve/server.hpp"

namespace assay::test {
namespace {

void visit_page(const Project& project, const std::string& visit) {
  const Served served(project);
  const Words words{required_program("node"),
                    source_folder() + "/tests/e2e/serve/browser.mjs",
                    node_modules(),
                    required_program("chromium"),
                    served.url(),
                    visit};
  CHECK(project.spawn(words).finish(0, 3 * time_limit).out == "done\n");
}

TEST_CASE("The page shows the badge on a fixture's second build alone") {
  Project project;
  project.write("main.c", "int main(void) { return 0; }\n");
  project.configure_build("mkdir -p dist && cc main.c -o dist/main && echo compiled");

  visit_page(project, "buildTwice");
  CHECK(project.executions() == 2);
  CHECK(project.exists("dist/main"));
}

TEST_CASE("The page explains a failure as text, by keyboard and in a narrow window") {
  Project project;
  project.write("a.txt", "A");
  project.write("report", "a.c:3:9: error: <img src=x onerror=alert(1)>\n");
  project.configure(R"(
    default: ["<b>test"]
    jobs:
      build: {run: cat a.txt, cache: true}
      "<b>test": {run: cat report; false, needs: [build], problems: [gcc]}
      wait: {run: echo waiting; sleeper}
  )");
  project.run({"build"});
  project.write("a.txt", "B");
  project.run({}, {.status = 1});

  visit_page(project, "inspectFailure");
  CHECK_FALSE(is_alive(project.sleepers(1).at(0)));
}

TEST_CASE("The page scrolls, searches and replays a log that is taller than a browser allows") {
  Project project;
  project.configure(R"(
    jobs:
      long: {run: "printf '\\033[31mred\\nstill red\\033[0m\\n'; sleep 1; seq 3 2000000"}
  )");
  project.assay({"run", "--output", "none"});

  visit_page(project, "readLongLog");
}

}  // namespace
}  // namespace assay::test
