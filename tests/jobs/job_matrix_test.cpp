// `matrix`: which jobs it gives, what their names mean, and how they are cached.
#include <fmt/core.h>

#include "jobs/selection.hpp"
#include "tests/harness/project.hpp"
#include "tests/jobs/configured_folder.hpp"

namespace assay::test {
namespace {

std::string jobs_meant_by(const Workspace& workspace, const std::string& name) {
  return names_at(workspace.jobs, select_jobs(workspace, {.names = {name}}));
}

}  // namespace

TEST_CASE("a matrix gives a job for each combination, and its name means them all") {
  const Workspace workspace = ConfiguredFolder().load(R"(
default: [test]
jobs:
  test: {run: tox, matrix: {PYTHON: [3.10, "3.12"], DB: [pg, ""]}, env: {DB: none, OTHER: x}, needs: ["test*"]}
  tests-built: {run: make}
  ship: {run: ship, needs: [test]}
profiles:
  ci:
    checks:
      unit: {run: make, matrix: {CC: [gcc, clang]}}
)");
  const std::string all = "test[DB=,PYTHON=3.10] test[DB=,PYTHON=3.12] test[DB=pg,PYTHON=3.10] test[DB=pg,PYTHON=3.12]";

  CHECK(names_at(workspace.jobs, workspace.defaults) == all);
  CHECK(needs_of(workspace, "ship") == all);
  CHECK(jobs_meant_by(workspace, "test") == all);
  CHECK(jobs_meant_by(workspace, "*est") == all);
  CHECK(jobs_meant_by(workspace, "test[DB=pg,*") == "test[DB=pg,PYTHON=3.10] test[DB=pg,PYTHON=3.12]");
  CHECK(needs_of(workspace, "test[DB=pg,PYTHON=3.10]") == "tests-built");
  CHECK(job_named(workspace.jobs, "test[DB=pg,PYTHON=3.10]").env ==
        Environment{{"DB", "pg"}, {"OTHER", "x"}, {"PYTHON", "3.10"}});
  CHECK(job_named(workspace.profiles.at("ci").checks, "unit[CC=clang]").env == Environment{{"CC", "clang"}});
}

TEST_CASE("a template's matrix holds in each package, unless an override replaces it") {
  const ConfiguredFolder folder;
  folder.write("package.json", R"({"workspaces": ["*"]})");
  folder.write("core/package.json", R"({"name": "core", "scripts": {"build": "c"}})");
  folder.write("docs/package.json", R"({"name": "docs", "dependencies": {"core": "*"}})");
  folder.write("app/package.json", R"({"name": "app", "scripts": {"build": "a"}, "dependencies": {"docs": "*"}})");
  const Workspace workspace = folder.load(R"(
packages:
  from: workspaces
  jobs:
    build: {needs: [^build], matrix: {AS: [esm, cjs]}}
    "app#build": {matrix: {}}
)");

  CHECK(jobs_meant_by(workspace, "build") == "app#build core#build[AS=cjs] core#build[AS=esm]");
  CHECK(jobs_meant_by(workspace, "core#build") == "core#build[AS=cjs] core#build[AS=esm]");
  CHECK(jobs_meant_by(workspace, "build[AS=esm]") == "core#build[AS=esm]");
  CHECK(needs_of(workspace, "app#build") == "core#build[AS=cjs] core#build[AS=esm]");
}

TEST_CASE("a matrix that cannot be meant as written is refused with the cause") {
  const auto [keys, cause] = GENERATE(table<std::string, std::string>({
      {"matrix: {A: []}", "`A` has no values"},
      {"matrix: {A: }", "`A` has no values"},
      {"matrix: {A: x}", "a list"},
      {"matrix: [x]", "a map"},
      {"matrix: {A: [x, x]}", "has the value `x` twice"},
      {"matrix: {A=B: [x]}", "cannot name a variable"},
      {"matrix: {A: [taken]}", "also the name of another job"},
      {"matrix: {A: [x, y]}, needs: [t]", "form a cycle"},
      {"matrix: {A: [x, y]}, cache: {outputs: [dist]}", "overlaps `dist` of `t[A=x]`"},
      {"matrix: {A: [" + std::string(200, 'x') + "]}", "use shorter values"},
      {"matrix: {A: &n [0, 1, 2, 3, 4, 5, 6, 7, 8, 9], B: *n, C: *n, D: *n, E: *n}", "limit of 20000 jobs"},
  }));

  CHECK_THAT(ConfiguredFolder().mistakes("jobs:\n  t: {run: a, " + keys + "}\n  t[A=taken]: {run: b}\n"),
             Contains(cause));
}

TEST_CASE("each combination gets its values as text, and is cached by itself") {
  const Project project;
  project.write("a", "1");
  project.write("#b, $(*)", "2");
  project.configure(R"yaml(
    jobs:
      show: {run: cat "$FILE", matrix: {FILE: [a, "#b, $(*)"]}, cache: true}
  )yaml");
  const std::string odd = "show[FILE=%23b%2C $(%2A)]";
  project.run({"show"});

  project.write("a", "edited");
  const Finished again = project.run({"show"});
  CHECK(again.job(odd).at("restored") == true);
  CHECK(again.job("show[FILE=a]").at("restored") == false);
  CHECK(project.assay({"run", odd, "--output", "raw"}).out == "2");
}

}  // namespace assay::test
