// Real tools with nothing but `cache: true`. Each is restored on its second run and in a second checkout, unless what
// it leaves names the first, and fails after an edit that breaks its project.
#include "support/file_status.hpp"
#include "support/json.hpp"
#include "tests/harness/project.hpp"

namespace assay::test {
namespace {

struct RealTool {
  std::string command;
  Variables files;
  Variables breaking_edit;
  std::string output;        ///< A file that it leaves, if any.
  bool names_path = false;   ///< Its log or its outputs hold the workspace's absolute path.
  bool writes_lock = false;  ///< Its first run leaves a file that the next one reads.
};

void require_cache_status(const Project& project, const std::string& status, const With& with = {}) {
  const Json cache = project.run({}, with).job()["cache"];
  INFO(with.folder << ": " << cache.dump());
  REQUIRE(cache["status"] == status);
  REQUIRE((status == "hit" || with.status != 0 || cache["stored"] == true));
}

void check_second_checkout(const Project& project, const RealTool& tool) {
  project.commit();
  project.sh("git clone -q . ../second; [ ! -e node_modules ] || cp -P node_modules ../second");

  if (tool.names_path) {
    const Json why =
        project.assay({"why", "build", "--format", "json"}, {.status = any_status, .folder = "../second"}).json();
    CHECK(why["restored"] == false);
    return;
  }

  require_cache_status(project, "hit", {.folder = "../second"});
  if (!tool.output.empty()) {
    CHECK((project.read("../second/" + tool.output) == project.read(tool.output)));
  }
}

void try_real_tool(Project& project, const RealTool& tool) {
  project.env()["ASSAY_CACHE_DIR"] = project.scratch() + "/cache";
  project.write(".gitignore", "build\ndist\nnode_modules\ntarget\n__pycache__\n");
  for (const auto& [name, text] : tool.files) {
    project.write(name, text);
  }
  project.configure_build(tool.command);
  project.commit();

  require_cache_status(project, "miss");
  if (tool.writes_lock) {
    project.sh("rm -r target");
    require_cache_status(project, "miss");
  }
  const int executions = project.executions();
  require_cache_status(project, "hit");

  if (!tool.output.empty()) {
    project.sh("git clean -qfdX -e '!node_modules'");
    require_cache_status(project, "hit");
    CHECK(project.exists(tool.output));
  }
  check_second_checkout(project, tool);
  CHECK(project.executions() == executions);

  for (const auto& [name, text] : tool.breaking_edit) {
    project.write(name, text);
  }
  require_cache_status(project, "miss", {.status = 1});
}

void try_real_tool(const RealTool& tool) {
  Project project;
  try_real_tool(project, tool);
}

void try_node_tool(RealTool tool) {
  Project project;
  project.sh("ln -s '" + node_modules() + "' node_modules");
  tool.files.try_emplace("package.json", R"({"name": "sample", "private": true})");
  try_real_tool(project, tool);
}

Variables small_c_sources() {
  return {{"src/answer.h", "#define ANSWER 42\n"},
          {"src/main.c", "#include <stdlib.h>\n#include \"answer.h\"\nint main(void) { return ANSWER != 42; }\n"}};
}

}  // namespace

TEST_CASE("tsc is cached with nothing declared") {
  try_node_tool({.command = "tsc -p .",
                 .files = {{"tsconfig.json", R"({"compilerOptions": {"outDir": "dist", "lib": ["es5"], "types": [],
                                                 "skipLibCheck": true}, "include": ["src"]})"},
                           {"src/a.ts", "export const a: number = 1;\n"}},
                 .breaking_edit = {{"src/new.ts", "export const b: string = 1;\n"}},
                 .output = "dist/a.js"});
}

TEST_CASE("eslint is cached with nothing declared") {
  try_node_tool({.command = "eslint .",
                 .files = {{"eslint.config.js", "module.exports = [{rules: {'no-var': 'error'}}];\n"},
                           {"src/a.js", "let a = 1;\n"}},
                 .breaking_edit = {{"src/a.js", "var a = 1;\n"}}});
}

TEST_CASE("prettier is cached with nothing declared") {
  try_node_tool({.command = "prettier --check src",
                 .files = {{"src/a.js", "let a = 1;\n"}},
                 .breaking_edit = {{".prettierrc", R"({"semi": false})"}}});
}

TEST_CASE("jest is cached with nothing declared") {
  try_node_tool({.command = "jest",
                 .files = {{"src/a.js", "exports.a = 1;\n"},
                           {"src/a.test.js", "test('a', () => expect(require('./a').a).toBe(1));\n"}},
                 .breaking_edit = {{"src/a.js", "exports.a = 2;\n"}}});
}

TEST_CASE("node --test is cached with nothing declared") {
  try_real_tool(
      {.command = "node --test --test-reporter=dot",
       .files = {{"a.js", "exports.a = 1;\n"},
                 {"test/a.js", "require('node:test')('a', () => require('assert').equal(require('../a').a, 1));\n"}},
       .breaking_edit = {{"a.js", "exports.a = 2;\n"}}});
}

TEST_CASE("npm run is cached with nothing declared") {
  Project project;

  // The test must not ask a registry for news of npm.
  project.write(project.home() + "/.npmrc", "update-notifier=false\n");
  try_real_tool(project, {.command = "npm run build",
                          .files = {{"package.json", R"({"name": "sample", "scripts": {"build": "sh build.sh"}})"},
                                    {"build.sh", "mkdir -p dist; echo built > dist/out\n"}},
                          .breaking_edit = {{"build.sh", "exit 3\n"}},
                          .output = "dist/out"});
}

TEST_CASE("Python's unittest is cached with nothing declared") {
  try_real_tool({.command = "python3 -m unittest",
                 .files = {{"answer.py", "ANSWER = 42\n"},
                           {"test_answer.py",
                            "import unittest, answer\nclass Test(unittest.TestCase):\n"
                            "    def test(self): self.assertEqual(answer.ANSWER, 42)\n"}},
                 .breaking_edit = {{"answer.py", "ANSWER = 7\n"}},
                 .names_path = true});
}

TEST_CASE("make with gcc is cached with nothing declared") {
  Variables files = small_c_sources();
  files["Makefile"] =
      "check: build/main\n\tbuild/main\n"
      "build/main: build/main.o\n\tgcc $< -o $@\n"
      "build/main.o: src/main.c src/answer.h\n\tmkdir -p build\n\tgcc -c $< -o $@\n";
  try_real_tool({.command = "make",
                 .files = files,
                 .breaking_edit = {{"src/answer.h", "#define ANSWER 7\n"}},
                 .output = "build/main"});
}

TEST_CASE("CMake with CTest is cached with nothing declared") {
  Variables files = small_c_sources();
  files["CMakeLists.txt"] =
      "cmake_minimum_required(VERSION 3.22)\nproject(sample C)\nenable_testing()\n"
      "add_executable(main src/main.c)\nadd_test(NAME main COMMAND main)\n";
  try_real_tool({.command = "cmake -S . -B build && cmake --build build && ctest --test-dir build",
                 .files = files,
                 .breaking_edit = {{"src/answer.h", "#define ANSWER 7\n"}},
                 .output = "build/main",
                 .names_path = true});
}

TEST_CASE("cargo is cached with nothing declared") {
  Project project;
  Variables outer = own_environment();
  project.env()["RUSTUP_HOME"] = outer.contains("RUSTUP_HOME") ? outer["RUSTUP_HOME"] : outer["HOME"] + "/.rustup";
  make_folders(project.home() + "/.cargo");

  try_real_tool(project, {.command = "cargo run --offline",
                          .files = {{"Cargo.toml", "[package]\nname = \"sample\"\nversion = \"0.1.0\"\n"},
                                    {"src/main.rs", "fn main() {}\n"}},
                          .breaking_edit = {{"src/main.rs", "fn main() { std::process::exit(1) }\n"}},
                          .output = "target/debug/sample",
                          .names_path = true,
                          .writes_lock = true});
}

TEST_CASE("git diff --check is cached with nothing declared") {
  Project project;
  project.write("a.txt", "tidy\n");
  project.configure_build("git diff --check");
  project.commit();
  project.write("a.txt", "tidy\nstill\n");

  require_cache_status(project, "miss");
  require_cache_status(project, "hit");
  project.sh("touch .gitignore; git status");
  require_cache_status(project, "hit");

  project.write("a.txt", "tidy\nno longer \n");
  require_cache_status(project, "miss", {.status = 1});
}

}  // namespace assay::test
