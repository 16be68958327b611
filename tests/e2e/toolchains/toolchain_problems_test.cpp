// The matchers for the tools of the matrix, each against the tool itself.
#include "support/json.hpp"
#include "tests/e2e/toolchains/runner.hpp"

namespace assay::test {
namespace {

/// Each as "FILE:LINE CODE".
Words problems_of(const Runner& runner, const std::string& matcher, const std::string& command) {
  runner.write("assay.json", Json{{"jobs", {{"build", {{"run", command}, {"problems", {matcher}}}}}}}.dump());
  const Finished run = runner.run();
  UNSCOPED_INFO(run.err);

  Words found;
  const Json job = run.job();
  for (const Json& problem : job["problems"]) {
    CHECK_FALSE(problem["message"].get<std::string>().empty());
    found.push_back(fmt::format("{}:{} {}", problem["file"].get<std::string>(), problem["line"].get<int>(),
                                problem["code"].is_null() ? "-" : problem["code"].get<std::string>()));
  }
  return found;
}

}  // namespace

TEST_CASE("the ruff, mypy and pytest matchers read those tools") {
  const Runner runner(python_samples().front());
  runner.write("sample/bad.py", "import os\nnumber: int = 'text'\n");
  runner.write("tests/test_bad.py", "def test_bad() -> None:\n    assert [1] == [2]\n");

  CHECK(problems_of(runner, "ruff", "ruff check --select F") == Words{"sample/bad.py:1 F401"});
  CHECK(problems_of(runner, "ruff", "ruff check --select F --output-format concise") == Words{"sample/bad.py:1 F401"});
  CHECK(problems_of(runner, "mypy", "mypy sample") == Words{"sample/bad.py:2 assignment"});
  CHECK(problems_of(runner, "pytest", "pytest") == Words{"tests/test_bad.py:2 AssertionError"});
  CHECK(problems_of(runner, "pytest", "pytest --tb=short") == Words{"tests/test_bad.py:2 -"});

  runner.write("tests/test_bad.py", "import absent\n");
  CHECK(problems_of(runner, "pytest", "pytest") == Words{"tests/test_bad.py:1 -"});
}

TEST_CASE("the go and javac matchers read those tools") {
  const Runner runner({.files = {{"go.mod", "module sample\n\ngo 1.21\n"},
                                 {"inner/a.go", "package a\n\nvar A = missing\n"},
                                 {"src/A.java", "class A {\n  java.util.List raw;\n  int a = missing;\n}\n"}}});

  CHECK(problems_of(runner, "go", "go build ./...") == Words{"inner/a.go:3 -"});
  CHECK(problems_of(runner, "go", R"(printf -- '--- FAIL: TestA (0.00s)\n    a_test.go:7: got 1\n')") ==
        Words{"a_test.go:7 TestA"});
  CHECK(problems_of(runner, "javac", "javac -Xlint src/A.java") == Words{"src/A.java:2 rawtypes", "src/A.java:3 -"});
}

TEST_CASE("the vitest matcher reads vitest") {
  const Runner runner({.files = {{"a.test.js",
                                  "test('a', () => {\n  expect({a: 1}).toEqual({a: 2});\n});\n"
                                  "test('b', function named() {\n  missing();\n});\n"}}});
  CHECK(problems_of(runner, "vitest", tool_folder("projects") + "/node_modules/vitest/vitest.mjs run --globals") ==
        Words{"a.test.js:2 AssertionError", "a.test.js:5 ReferenceError"});
}

}  // namespace assay::test
