// What real tools keep beside the sources: their caches count for nothing, and their notes and installations count.
#include <fmt/core.h>
#include <unistd.h>

#include "support/json.hpp"
#include "support/text.hpp"
#include "tests/e2e/toolchains/runner.hpp"

namespace assay::test {
namespace {

std::string one_cached_job(const std::string& command, const std::string& cache = "true") {
  return fmt::format("jobs:\n  build:\n    run: {}\n    cache: {}\n", Json(command).dump(), cache);
}

void require_stored(const Runner& runner) {
  const Json job = runner.run().job();
  INFO(job.dump());
  REQUIRE(job["restored"] == false);
  REQUIRE(job["cache"]["stored"] == true);
}

void require_restored(const Runner& runner) {
  const Json job = runner.run().job();
  INFO(job.dump());
  REQUIRE(job["restored"] == true);
}

void require_failure(const Runner& runner) {
  REQUIRE(runner.run().job()["state"] == "failed");
}

struct CachingTool {
  std::string command;
  Variables files;
  Edit harmless;
  std::string cache;
};

/// One result is recorded with the tool's cache cold, and one with it warm.
void check_cache_counts_for_nothing(CachingTool tool) {
  tool.files["assay.yml"] = one_cached_job(tool.command);
  tool.files[".gitignore"] = "out\n";
  const Runner runner({.files = tool.files});

  require_stored(runner);
  require_restored(runner);
  {
    const TemporaryEdit edit(runner, tool.harmless);
    require_stored(runner);
    require_restored(runner);

    runner.shell("rm -r " + tool.cache);
    require_restored(runner);
  }
  require_restored(runner);
}

}  // namespace

TEST_CASE("incremental tsc leaves a whole dist, wherever it keeps its notes") {
  const std::string notes = GENERATE("tsconfig.tsbuildinfo", "node_modules/.cache/tsbuildinfo.json",
                                     "node_modules/.cache/typescript/build.json");
  INFO(notes);

  const Json options{{"incremental", true}, {"tsBuildInfoFile", notes}, {"outDir", "dist"},
                     {"lib", {"es5"}},      {"types", Json::array()},   {"skipLibCheck", true}};
  const Runner runner({.files = {{".gitignore", "dist\nnode_modules\n*.tsbuildinfo\n"},
                                 {"assay.yml", one_cached_job(node_modules() + "/.bin/tsc", "{outputs: [dist]}")},
                                 {"tsconfig.json", Json{{"compilerOptions", options}, {"include", {"src"}}}.dump()},
                                 {"src/a.ts", "export const a = 'first';\n"},
                                 {"src/b.ts", "export const b = 'kept';\n"}}});
  const auto check_dist = [&](const std::string& word) {
    CHECK(runner.shell("ls dist").out == "a.js\nb.js\n");
    CHECK_THAT(runner.shell("cat dist/a.js").out, Contains(word));
  };
  require_stored(runner);

  {
    const TemporaryEdit edit(runner, {"src/a.ts", "export const a = 'second';\n"});
    require_stored(runner);
    check_dist("second");

    runner.shell("rm -r dist");
    require_restored(runner);
    check_dist("second");
  }
  require_restored(runner);
  check_dist("first");

  runner.write("src/b.ts", "export const b = 'changed';\n");
  runner.shell("rm -r dist");
  require_stored(runner);
  check_dist("first");
}

TEST_CASE("a changed library in Poetry's virtual environment fails the run") {
  const Runner runner({.installer = poetry_installer({"tomli"}),
                       .files = {{"assay.yml", one_cached_job("poetry run python -c 'from tomli import loads'")}}});
  require_stored(runner);
  require_restored(runner);

  const TemporaryEdit edit(runner, {"~/.cache/pypoetry/virtualenvs/*/lib/*/site-packages/tomli/__init__.py", ""});
  require_failure(runner);
}

TEST_CASE("fnm's link counts by the Node that it leads to") {
  const std::string wanted = real_path(tool_folder("languages") + "/bin/node");
  const std::string check = fmt::format("process.exit(process.execPath === {} ? 0 : 1)", Json(wanted).dump());
  Runner runner({.files = {{"assay.yml", one_cached_job("node check.js")}, {"check.js", check}}});

  for (const auto& [version, node] : Variables{{"v1.0.0", required_program("node")}, {"v2.0.0", wanted}}) {
    runner.shell(fmt::format("mkdir -p {0} && ln -s {1} {0}/node",
                             "~/.local/share/fnm/node-versions/" + version + "/installation/bin", shell_quote(node)));
  }

  const TemporaryFolder runtime(::access("/run", W_OK) == 0 ? "/run" : "/dev/shm");
  runner.env()["XDG_RUNTIME_DIR"] = runtime.path();
  const std::string search_path = runner.env()["PATH"];

  const auto open_shell = [&] {
    const Json variables = runner.shell("fnm env --json").json();
    runner.env()["FNM_MULTISHELL_PATH"] = variables["FNM_MULTISHELL_PATH"];
    runner.env()["PATH"] = runner.env()["FNM_MULTISHELL_PATH"] + "/bin:" + search_path;
    runner.shell("fnm use 2");
  };

  open_shell();
  require_stored(runner);
  require_restored(runner);

  runner.shell("fnm use 1");
  require_failure(runner);

  open_shell();
  require_restored(runner);
}

TEST_CASE("Go is restored with its cache warm, cold or removed") {
  check_cache_counts_for_nothing({.command = "go build .",
                                  .files = {{"go.mod", "module sample\n\ngo 1.21\n"}, {"a.go", "package a\n"}},
                                  .harmless = {"a.go", "package a\n\nconst A = 1\n"},
                                  .cache = "~/.cache/go-build ~/.config/go"});
}

TEST_CASE("npm is restored with its cache warm, cold or removed") {
  check_cache_counts_for_nothing(
      {.command = "npm run build",
       .files = {{"package.json", R"({"name": "sample", "version": "1.0.0", "scripts": {"build": "sh build.sh"}})"},
                 {".npmrc", "update-notifier=false\n"},
                 {"build.sh", "echo first > out\n"}},
       .harmless = {"build.sh", "echo second > out\n"},
       .cache = "~/.npm"});
}

TEST_CASE("ccache is restored with its cache warm, cold or removed") {
  check_cache_counts_for_nothing({.command = "mkdir -p out; ccache cc -c a.c -o out/a.o && ccache cc -c b.c -o out/b.o",
                                  .files = {{"a.c", "int a;\n"}, {"b.c", "#include <stdio.h>\nint b;\n"}},
                                  .harmless = {"a.c", "int a = 1;\n"},
                                  .cache = "~/.cache/ccache"});
}

TEST_CASE("jest is restored with its cache warm, cold or removed") {
  check_cache_counts_for_nothing({.command = node_modules() + "/.bin/jest",
                                  .files = {{"package.json", "{}"},
                                            {"a.js", "exports.a = 1;\n"},
                                            {"a.test.js", "test('a', () => expect(require('./a').a).toBe(1));\n"}},
                                  .harmless = {"a.js", "exports.a = 2 - 1;\n"},
                                  .cache = "$TMPDIR/jest*"});
}

}  // namespace assay::test
