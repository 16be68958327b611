// Which variables a job gets, and which of them are in its key.
#include "sandbox/environment.hpp"

#include <cstdlib>

#include "tests/harness/project.hpp"

namespace assay::test {
namespace {

Environment example_caller() {
  return {{"PATH", "/bin"},     {"HOME", "/home/a"}, {"LC_TIME", "C"},   {"TERM", "xterm"},
          {"VITE_URL", "site"}, {"TOKEN", "secret"}, {"OTHER", "other"}, {"CARGO_HOME", "/home/a/rust"}};
}

std::string variable_names(const Environment& environment) {
  std::string names;
  for (const auto& [name, value] : environment) {
    names += name + " ";
  }
  return names;
}

}  // namespace

TEST_CASE("no job gets git's hook variables or Assay's secrets") {
  const std::string name = GENERATE("GIT_DIR", "GIT_INDEX_FILE", "ASSAY_CACHE_KEY", "ASSAY_SERVE_TOKEN");
  ::setenv(name.c_str(), "x", 1);
  const Environment caller = caller_environment();
  ::unsetenv(name.c_str());

  CHECK_FALSE(caller.contains(name));
  CHECK(caller.contains("PATH"));
}

TEST_CASE("only a job without a cache inherits everything") {
  Job job{.env = {{"OWN", "1"}}};
  CHECK(run_environment(example_caller(), job, "/w").at("OTHER") == "other");

  job.cache = CacheRules{.env = {"VITE_*"}, .pass_env = {"TOKEN"}};
  CHECK(variable_names(run_environment(example_caller(), job, "/w")) ==
        "CARGO_HOME HOME LC_TIME OWN PATH PWD TERM TOKEN VITE_URL ");
  CHECK(variable_names(keyed_environment(example_caller(), job, "/w")) == "CARGO_HOME LC_TIME OWN PATH PWD VITE_URL ");
}

TEST_CASE("only a name that is spelled out leaves the key") {
  CHECK(keyed_environment(example_caller(), {.cache = CacheRules{.pass_env = {"*"}}}, "/w").contains("PATH"));

  const Job job{.cache = CacheRules{.env = {"*"}, .pass_env = {"TOKEN"}}};
  CHECK(keyed_environment(example_caller(), job, "/w").contains("OTHER"));
  CHECK_FALSE(keyed_environment(example_caller(), job, "/w").contains("TOKEN"));
}

TEST_CASE("package programs lead PATH, and are keyed alike in every checkout") {
  Project project;
  project.sh(
      "mkdir -p ../node_modules/.bin; for r in one two; do mkdir -p $r/node_modules/.bin $r/a/b/node_modules/.bin; "
      "done");
  const Job job{.dir = "a/b", .path_env = {{"SHIMS", "tools"}}, .cache = CacheRules()};
  const std::string root = project.path("one");

  const Environment given = run_environment(example_caller(), job, root);
  CHECK(given.at("PATH") == root + "/a/b/node_modules/.bin:" + root + "/node_modules/.bin:/bin");
  CHECK(given.at("PWD") == root + "/a/b");
  CHECK(given.at("SHIMS") == root + "/tools");

  Environment other = example_caller();
  other["HOME"] = "/home/b";
  other["CARGO_HOME"] = "/home/b/rust";
  CHECK(keyed_environment(example_caller(), job, root) == keyed_environment(other, job, project.path("two")));
  other["CARGO_HOME"] = "/opt/rust";
  CHECK(keyed_environment(example_caller(), job, root) != keyed_environment(other, job, root));
}

}  // namespace assay::test
