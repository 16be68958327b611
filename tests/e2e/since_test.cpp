// `--since`, in real repositories.
#include <set>

#include "support/json.hpp"
#include "tests/harness/project.hpp"

namespace assay::test {
namespace {

constexpr std::string_view since_jobs = R"(
default: [all]
jobs:
  a: {run: "true", dir: a, cache: true}
  b: {run: "true", dir: b, cache: {inputs: ["../common/*.h"]}}
  c: {run: "cat ../data/read; ls ../listed; test -e ../maybe || true", dir: c, cache: true}
  d: {run: "true", dir: d, needs: [a], cache: true}
  all: {needs: [b, c, d]}
)";

void lay_out_since_jobs(const Project& project, const std::string& prefix = "") {
  project.write(prefix + "assay.yml", since_jobs);
  for (const char* path : {"a/f", "ab/f", "b/f", "c/f", "d/f", "common/x.h", "data/read", "data/other", "listed/f"}) {
    project.write(prefix + path, path);
  }
  project.commit();
  project.git({"checkout", "-qb", "topic"});
}

std::string selected_since_main(const Project& project, const With& with = {}) {
  std::set<std::string> names;
  const Json report = project.run({"--since", "main"}, with).json();
  for (const Json& job : report["jobs"]) {
    if (job["state"] != "not_selected") {
      names.insert(job["name"].get<std::string>());
    }
  }

  std::string text;
  for (const std::string& name : names) {
    text += (text.empty() ? "" : " ") + name;
  }
  return text;
}

}  // namespace

TEST_CASE("--since selects by folder, declared input, observed input and need") {
  const auto [change, selected] = GENERATE(table<std::string, std::string>({
      {"touch a/f; mkdir a/dist; touch a/dist/x", ""},
      {"echo > ab/f; echo > data/other; echo > listed/f; touch common/x.c", ""},
      {"echo > a/f; git add -A", "a d"},
      {"touch 'd/ü \"new'", "a d"},
      {"git mv b/f ab/moved", "b"},
      {"rm common/x.h", "b"},
      {"echo > data/read", "c"},
      {"mkdir listed/new; touch listed/new/f", "c"},
      {"mkdir maybe; touch maybe/f", "c"},
      {"echo >> assay.yml", "a all b c d"},
      {"touch ab/Cargo.lock", "a all b c d"},
  }));
  const Project project;
  lay_out_since_jobs(project);
  project.run();
  project.sh(change);

  CAPTURE(change);
  CHECK(selected_since_main(project) == selected);
}

TEST_CASE("--since sees a new file whatever the caller's variables say of pathspecs") {
  const Project project;
  lay_out_since_jobs(project);
  project.run();
  project.write("a/new");

  CHECK(selected_since_main(project, {.env = {{"GIT_LITERAL_PATHSPECS", "1"}}}) == "a d");
}

TEST_CASE("--since counts from the merge base, in a workspace below the repository's top") {
  const Project project;
  lay_out_since_jobs(project, "inner/");
  project.run({}, {.folder = "inner"});
  project.write("inner/b/f", "on the branch");
  project.write("a/f", "outside the workspace");
  project.commit();

  project.git({"checkout", "-q", "main"});
  project.write("inner/a/f", "on main");
  project.commit();
  project.git({"checkout", "-q", "topic"});

  CHECK(selected_since_main(project, {.folder = "inner"}) == "b");
}

TEST_CASE("--since never passes by running nothing when it cannot tell") {
  const Project project;
  lay_out_since_jobs(project);
  project.git({"checkout", "-q", "--orphan", "unrelated"});
  project.commit("Another root");

  CHECK(selected_since_main(project) == "a all b c d");
  CHECK_THAT(project.run({"--since", "main"}).err, Contains("no merge base"));
  CHECK_THAT(project.assay({"run", "--since", "origin/main"}, {.status = 2}).err, Contains("names no commit"));

  project.remove(".git");
  CHECK_THAT(project.assay({"run", "--since", "main"}, {.status = 2}).err, Contains("cannot tell what changed"));
}

TEST_CASE("--since follows a package that has no job of its own") {
  const Project project;
  project.write("package.json", R"({"workspaces": ["p/*"]})");
  project.write("p/ui/package.json", "{}");
  project.write("p/app/package.json", R"({"dependencies": {"ui": "*"}, "scripts": {"test": "true"}})");
  project.write("p/other/package.json", R"({"scripts": {"test": "true"}})");
  project.configure("packages: {jobs: {test: {}}}");
  project.commit();
  project.write("p/ui/button.ts");

  CHECK(selected_since_main(project) == "app#test");
}

TEST_CASE("--since does not go by a record from before the job came to read a file") {
  const Project project;
  project.write("base", "good");
  project.write("app/check.sh", "true");
  project.configure("jobs: {check: {run: sh check.sh, dir: app, cache: true}}");
  project.run();
  project.write("app/check.sh", "cat ../base");
  project.commit();

  project.write("base", "bad");
  CHECK(selected_since_main(project) == "check");
}

TEST_CASE("--since selects every job after a change to a package that the root depends on") {
  const Project project;
  project.write("package.json", R"({"workspaces": ["p/*"], "devDependencies": {"rules": "*"}})");
  project.write("p/rules/package.json", R"({"dependencies": {"base": "*"}})");
  project.write("p/base/package.json", "{}");
  project.write("p/app/package.json", R"({"scripts": {"lint": "true"}})");
  project.configure("packages: {jobs: {lint: {}}}");
  project.commit();

  project.write(GENERATE("p/rules/set", "p/base/set"));
  CHECK(selected_since_main(project) == "app#lint");
}

TEST_CASE("--since sees an edit that git has been told to overlook") {
  const Project project;
  lay_out_since_jobs(project);
  project.git({"update-index", GENERATE("--skip-worktree", "--assume-unchanged"), "b/f"});
  CHECK(selected_since_main(project).empty());

  project.write("b/f", "edited");
  CHECK(selected_since_main(project) == "b");
}

TEST_CASE("with --since, runners whose caches differ still agree on the split") {
  const Project project;
  lay_out_since_jobs(project);
  project.run({"c"});
  project.sh("echo > data/read; touch b/new d/new");

  const Finished warm = project.run({"--since", "main", "--shard", "1/2"});
  const Finished cold =
      project.run({"--since", "main", "--shard", "2/2"}, {.env = {{"ASSAY_CACHE_DIR", project.tmp() + "/cold"}}});
  for (const char* name : {"b", "d"}) {
    CHECK((warm.job(name)["state"] == "passed") != (cold.job(name)["state"] == "passed"));
  }
}

TEST_CASE("--since selects what has no record after a change in nobody's folder") {
  const Project project;
  project.write("a/f");
  project.write("b/f");
  project.configure(R"(
    default: [unseen, uncached, seen, declared]
    jobs:
      unseen: {run: "true", dir: a, cache: true}
      uncached: {run: "true", dir: a}
      seen: {run: "true", dir: a, cache: true}
      declared: {run: "true", dir: a, cache: {inputs: [f], outputs: [], observe: false}}
      elsewhere: {run: "true", dir: b}
      root: {run: "true"}
  )");
  project.commit();
  project.run({"seen"});

  project.write("b/f", "changed");
  CHECK(selected_since_main(project).empty());
  project.write("tsconfig.base.json", "{}");
  CHECK(selected_since_main(project) == "uncached unseen");
}

}  // namespace assay::test
