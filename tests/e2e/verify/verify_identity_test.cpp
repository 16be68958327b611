// What checks are given, and what moves each fingerprint.
#include <set>

#include "tests/e2e/verify/verify_project.hpp"

namespace assay::test {

TEST_CASE("checks get the base environment, their own and pass_env, and no secret is shown") {
  VerifyProject project;
  project.write(".npmrc", "//host/:_authToken=npmrc-content\n");
  project.commit_profile(R"(pass_env: ["NPM_*"], checks: {unit: {env: {OWN: 1}, cacheable: true,
    run: 'test "$OWN ${#NPM_TOKEN} $OTHER" = "1 14 " && echo "token $NPM_TOKEN" | tee /dev/stderr'}})");

  const With with{.env = {{"NPM_TOKEN", "a-s3cret-value"}, {"OTHER", "x"}}};
  const Finished run = project.verify({"--reuse-results", "--download-cache", "--junit", "junit.xml", "-v"}, with);
  CHECK_THAT(run.err, Contains("token ***"));
  CHECK_THAT(run.out + run.err, !Contains("s3cret") && !Contains("npmrc-content"));
  CHECK(project.sh("grep -rlE 's3cret|npmrc-content' ~/.cache ~/.local junit.xml", {.status = 1}).empty());
}

TEST_CASE("the environment fingerprint covers what checks are given, and passed values under the local key") {
  VerifyProject project;
  project.commit_unit("true", "pass_env: [TOKEN]");
  project.write(project.scratch() + "/tmp2/file");

  const std::vector<Variables> changes{{},
                                       {{"TOKEN", "1"}},
                                       {{"TOKEN", "2"}},
                                       {{"TZ", "UTC"}},
                                       {{"PATH", project.env()["PATH"] + ":/absent"}},
                                       {{"TMPDIR", project.scratch() + "/tmp2"}},
                                       {{"HOME", project.scratch()}}};
  std::set<std::string> prints;
  for (const Variables& change : changes) {
    prints.insert(project.fingerprint("environment", {.env = change}));
  }
  CHECK(prints.size() == changes.size());
  CHECK(prints.contains(project.fingerprint("environment", {.env = {{"TOKEN", "1"}, {"UNPASSED", "1"}}})));

  project.remove(project.home() + "/.local/state/assay/key");
  CHECK_FALSE(prints.contains(project.fingerprint("environment", {.env = {{"TOKEN", "1"}}})));
  CHECK(prints.contains(project.fingerprint("environment")));
}

TEST_CASE("the toolchain fingerprint covers the content of every program that a check names") {
  VerifyProject project;
  const Words programs{"bin/direct", "bin/in-shell",    "bin/by-variable", "by path/tool",
                       "bin/node",   "lib/npm/bin/npm", "bin/interpreter"};
  for (const std::string& program : programs) {
    project.write(project.home() + '/' + program, "#!/bin/sh\n", 0755);
  }
  project.write(project.home() + "/lib/npm/package.json", "{}");
  project.write(project.home() + "/version", "1");
  project.sh("ln -s ../lib/npm/bin/npm ~/bin/npm");
  project.write("script", "#!/usr/bin/env interpreter\n", 0755);
  project.commit_profile(R"(tools: [[sh, -c, 'cat ~/version; pwd']], checks: {
    a: {argv: [direct]}, b: {argv: [./script]},
    c: {run: 'true&&(A=1 in-shell); $CC; "${HOME}/by path/tool"', env: {CC: by-variable -O2}}})");

  std::string print = project.fingerprint("toolchain");
  project.write("script", "#!/usr/bin/env interpreter\n# edited\n", 0755);
  project.commit();
  REQUIRE(project.fingerprint("toolchain") == print);

  Words files = programs;
  files.insert(files.end(), {"lib/npm/package.json", "version"});
  for (const std::string& file : files) {
    INFO(file);
    project.write(project.home() + '/' + file, "#!/bin/sh\n# newer\n");
    const std::string earlier = std::exchange(print, project.fingerprint("toolchain"));
    CHECK(print != earlier);
  }
}

TEST_CASE("a profile's tool that fails stops verify before any store is opened") {
  VerifyProject project;
  project.commit_unit("true", "pass_env: [TOKEN], tools: [[sh, -c, 'echo no $TOKEN >&2; exit 1']]");

  const With with{.status = 2, .env = {{"TOKEN", "a-s3cret-value"}}};
  CHECK_THAT(project.verify({"--download-cache", "--reuse-results"}, with).err, Contains("no ***"));
  CHECK_FALSE(project.exists(project.store("")));
}

}  // namespace assay::test
