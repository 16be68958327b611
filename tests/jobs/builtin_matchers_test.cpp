// Each built-in matcher against the tool itself, with and without its colours.
#include "tests/harness/project.hpp"
#include "tests/jobs/scanning.hpp"

namespace assay::test {
namespace {

/// Runs a command that fails, in the folder `pkg`. Tools word their messages differently from version to version, so
/// only the start of each problem is compared.
void expect_problems(const Project& project, const std::string& matcher, const std::string& command, bool coloured,
                     const ProblemLines& starts) {
  const std::string output = project.sh("! (" + command + ") 2>&1", {.folder = "pkg"});
  const Job job{.dir = "pkg", .problems = {builtin_matcher(matcher)}};
  const ProblemLines found = scan_in_chunks(job, project.root(), output, 7);

  INFO(command << '\n' << output);
  CHECK((output.find('\x1b') != std::string::npos) == coloured);
  REQUIRE(found.size() == starts.size());
  for (std::size_t at = 0; at < found.size(); ++at) {
    CHECK_THAT(found[at], StartsWith(starts[at]));
  }
}

TEST_CASE("the gcc matcher reads gcc and clang") {
  const bool coloured = GENERATE(false, true);
  const std::string compiler = GENERATE("gcc -fdiagnostics-urls=always", "$(command -v clang-19 || echo clang)");
  const std::string command = (compiler.starts_with("gcc") && !coloured ? "gcc" : compiler) + " -Wall -fsyntax-only " +
                              (coloured ? "-fdiagnostics-color=always " : "");
  Project project;
  project.write("lib/a.h", "static inline void f(void) {\n  int unused;\n}\n");
  project.write("pkg/my src/m.c", "#include \"../../lib/a.h\"\nint g(void) {\n  return missing;\n}\n");
  project.write("pkg/n.c", "#include \"absent.h\"\n");

  expect_problems(project, "gcc", command + "-Wno-return-type 'my src/m.c' n.c", coloured,
                  {"lib/a.h:2:7 warning -Wunused-variable unused variable", "pkg/my src/m.c:3:10 error - ",
                   "pkg/n.c:1:10 error - "});
}

TEST_CASE("files are found in the folder that make has entered") {
  Project project;
  for (const std::string folder : {"one", "two"}) {
    project.write("pkg/" + folder + "/m.c", "#error stop\n");
    project.write("pkg/" + folder + "/Makefile", "all:\n\tgcc -c m.c\n");
  }

  expect_problems(project, "gcc", "make -C one; make -C two", false,
                  {"pkg/one/m.c:1:2 error", "pkg/two/m.c:1:2 error"});
}

TEST_CASE("the tsc matcher reads plain and pretty output") {
  const bool pretty = GENERATE(false, true);
  Project project;
  project.write("pkg/app/(shop)/a.ts", "const n: number = 'text';\nexport const m = missing;\n");
  project.write("pkg/tsconfig.json",
                R"({"compilerOptions": {"noEmit": true, "lib": ["es5"], "types": [], "skipLibCheck": true}})");

  expect_problems(project, "tsc", fmt::format("{}/.bin/tsc --pretty {}", node_modules(), pretty), pretty,
                  {"pkg/app/(shop)/a.ts:1:7 error TS2322 Type 'string' is not assignable to type 'number'.",
                   "pkg/app/(shop)/a.ts:2:18 error TS2304 Cannot find name 'missing'."});
}

TEST_CASE("the eslint-stylish matcher reads eslint") {
  const bool coloured = GENERATE(false, true);
  Project project;
  project.write("pkg/eslint.config.mjs", "export default [{rules: {'no-unused-vars': 'warn', 'no-undef': 'error'}}];");
  project.write("pkg/my src/a.js", "const unused = 1;\n\n\n\n\n\n\n\n\n\nmissing();\n");
  project.write("pkg/my src/b.js", "const = ;\n");

  expect_problems(project, "eslint-stylish", node_modules() + "/.bin/eslint . " + (coloured ? "--color" : "--no-color"),
                  coloured,
                  {"pkg/my src/a.js:1:7 warning no-unused-vars 'unused' is assigned a value but never used",
                   "pkg/my src/a.js:11:1 error no-undef 'missing' is not defined",
                   "pkg/my src/b.js:1:7 error - Parsing error: Unexpected token ="});
}

TEST_CASE("the cargo matcher reads cargo in a workspace's member") {
  const bool coloured = GENERATE(false, true);
  const std::string cargo = fmt::format("cargo --offline --color {}", coloured ? "always" : "never");
  Project project;
  const Variables own = own_environment();
  project.env()["RUSTUP_HOME"] = own.contains("RUSTUP_HOME") ? own.at("RUSTUP_HOME") : own.at("HOME") + "/.rustup";
  project.write("Cargo.toml", "[workspace]\nmembers = ['pkg']\nresolver = '2'\n");
  project.write("pkg/Cargo.toml", "[package]\nname = 'pkg'\nversion = '0.1.0'\nedition = '2021'\n");

  project.write("pkg/src/lib.rs", "use std::fmt;\npub const N: u8 = \"text\";\n");
  for (const std::string format : {"human", "short"}) {
    expect_problems(project, "cargo", fmt::format("{} check --message-format {}", cargo, format), coloured,
                    {"pkg/src/lib.rs:1:5 warning - unused import", "pkg/src/lib.rs:2:19 error E0308 mismatched types"});
  }

  project.write("pkg/src/lib.rs", "#[test]\nfn adds() {\n    assert!(1 + 1 == 3);\n}\n");
  expect_problems(project, "cargo", cargo + " test --lib", coloured,
                  {"pkg/src/lib.rs:3:5 error - assertion failed: 1 + 1 == 3"});

  // As Rust put it before 1.73.
  expect_problems(project, "cargo", R"(echo "thread 'adds' panicked at 'it's wrong', pkg/src/lib.rs:3:5"; false)",
                  false, {"pkg/src/lib.rs:3:5 error - it's wrong"});
}

TEST_CASE("the python matcher reads tracebacks, syntax errors and warnings") {
  Project project;
  project.write("pkg/app.py",
                "import json, warnings\nwarnings.warn('old')\ndef parse():\n    json.loads('{')\nparse()\n");
  project.write("pkg/broken.py", "x = 1\ndef f(:\n");
  project.write("pkg/test_sum.py",
                "import unittest\nclass T(unittest.TestCase):\n    def test(self):\n        self.assertEqual(1, 2)\n");

  expect_problems(project, "python", "python3 app.py", false,
                  {"pkg/app.py:2:- warning UserWarning old",
                   "pkg/app.py:4:- error json.decoder.JSONDecodeError json.decoder.JSONDecodeError: Expecting"});
  expect_problems(project, "python", "python3 broken.py", false, {"pkg/broken.py:2:- error SyntaxError SyntaxError: "});
  expect_problems(project, "python", "python3 -m unittest", false,
                  {"pkg/test_sum.py:4:- error AssertionError AssertionError: 1 != 2"});

  // Python has colours only from 3.13 on. These are the places where it puts them.
  const std::string paint =
      R"( 2>&1 | sed -E 's/"[^"]+\.py"|^\w+Error/\x1b[35m&\x1b[0m/; s/line ([0-9]+)/line \x1b[35m\1\x1b[0m/'; false)";
  expect_problems(project, "python", "python3 broken.py" + paint, true, {"pkg/broken.py:2:- error SyntaxError "});
}

TEST_CASE("the node matcher reads uncaught errors and syntax errors") {
  const bool coloured = GENERATE(false, true);
  const std::string node = coloured ? "FORCE_COLOR=1 node " : "node ";
  Project project;
  project.write("pkg/node_modules/lib/index.js", "exports.fail = () => {\n  throw new RangeError('too far');\n};\n");
  project.write("pkg/uses (a).js", "function main() {\n  require('lib').fail();\n}\nmain();\n");
  project.write("pkg/my module.mjs", "import assert from 'node:assert';\nassert.deepStrictEqual({a: 1}, {a: 2});\n");
  project.write("pkg/broken.js", "\nconst = 1;\n");
  project.write("pkg/parses.js", "function parse() {\n  throw new SyntaxError('bad');\n}\nparse();\n");

  expect_problems(project, "node", node + "'uses (a).js'", coloured,
                  {"pkg/uses (a).js:2:18 error RangeError RangeError: too far"});
  expect_problems(project, "node", node + "'my module.mjs'", coloured,
                  {"pkg/my module.mjs:2:8 error AssertionError AssertionError [ERR_ASSERTION]: Expected"});
  expect_problems(project, "node", node + "broken.js", coloured,
                  {"pkg/broken.js:2:- error SyntaxError SyntaxError: Unexpected"});
  expect_problems(project, "node", node + "parses.js", coloured,
                  {"pkg/parses.js:2:- error SyntaxError SyntaxError: bad"});
}

}  // namespace
}  // namespace assay::test
