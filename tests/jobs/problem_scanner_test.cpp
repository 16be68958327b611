#include "tests/harness/catch.hpp"
#include "tests/jobs/scanning.hpp"

namespace assay::test {
namespace {

ProblemLines scanned_with(const MatcherSpec& spec, std::string_view output) {
  return scan_in_chunks({.dir = "pkg", .problems = {compile_matcher(spec)}}, "/work", output, 4096);
}

TEST_CASE("a single pattern has VS Code's default groups") {
  CHECK(scanned_with({.patterns = {{.regexp = R"(^(\S+):(\d+):(\d+))"}}}, "a.c:3:4 rest\n") ==
        ProblemLines{"pkg/a.c:3:4 error - a.c:3:4"});
  CHECK(scanned_with({.patterns = {{.regexp = R"(^(\S+):(\d+) (.*))", .message = 3}}}, "a.c:3 7 dwarfs") ==
        ProblemLines{"pkg/a.c:3:- error - 7 dwarfs"});
  CHECK(scanned_with({.patterns = {{.regexp = R"(^(\S+) (\d+))", .whole_file = true}}}, "a.c 3") ==
        ProblemLines{"pkg/a.c:-:- error - a.c 3"});
}

TEST_CASE("a location group gives the line and the column") {
  const MatcherSpec spec{
      .severity = Severity::warning,
      .patterns = {{.regexp = R"(^(\w+)\((.*)\) (\w+) (.*))", .location = 2, .severity = 3, .message = 4}}};

  CHECK(scanned_with(spec, "a(1) E x\nb(2,3) Info y\nc(4,5,6,7) odd z\nd(99999999999) W w\n") ==
        ProblemLines{"pkg/a:1:- error - x", "pkg/b:2:3 info - y", "pkg/c:4:5 warning - z", "pkg/d:-:- warning - w"});
}

TEST_CASE("several patterns match consecutive lines, and the last may loop") {
  const Job job{.problems = {compile_matcher(
                    {.patterns = {{.regexp = R"(^(\S+)$)", .file = 1},
                                  {.regexp = R"(^ (\d+) (.*)$)", .line = 1, .message = 2, .loop = true}}})}};
  const std::string end = GENERATE("\n", "\r\n", "\r\r\n");
  const std::string output =
      fmt::format("noise{0}\x1b[4ma.js\x1b[0m{0} 1 é{0} 2 two{0}{0} 3 stray{0}b.js{0} 4 last", end);

  for (std::size_t size = 1; size <= output.size(); ++size) {
    CHECK(scan_in_chunks(job, "/work", output, size) ==
          ProblemLines{"a.js:1:- error - é", "a.js:2:- error - two", "b.js:4:- error - last"});
  }
}

TEST_CASE("an error is paired with a stack frame near it, and not with one far below") {
  const auto apart_by = [](std::size_t lines) {
    return scanned_with({.base = "node"},
                        "TypeError: no\n" + std::string(lines + 1, '\n') + "    at Object.f (src/a.js:3:9)\n");
  };

  CHECK(apart_by(10) == ProblemLines{"pkg/src/a.js:3:9 error TypeError TypeError: no"});
  CHECK(apart_by(300).empty());
}

TEST_CASE("the two streams are matched apart") {
  ProblemScanner scanner({.problems = {builtin_matcher("gcc")}}, "/work");
  scanner.feed(Stream::err, "a.c:1:2: err");
  scanner.feed(Stream::out, "building\n");
  scanner.feed(Stream::err, "or: no\n");

  CHECK(problem_lines(scanner.finish()) == ProblemLines{"a.c:1:2 error - no"});
}

TEST_CASE("a problem's file is named from the workspace root") {
  const auto file_of = [](const std::string& folder, const std::string& name) {
    const std::string line = scanned_with({.base = "$gcc", .folder = folder}, name + ":1:1: error: x").at(0);
    return line.substr(0, line.find(':'));
  };

  CHECK(file_of("", "./src/../a.c") == "pkg/a.c");
  CHECK(file_of("", "/work/lib/a.c") == "lib/a.c");
  CHECK(file_of("", "/workshop/a.c") == "/workshop/a.c");
  CHECK(file_of("", "../../a.c") == "/a.c");
  CHECK(file_of("build", "../a.c") == "pkg/a.c");
  CHECK(file_of("${workspaceFolder}/lib", "a.c") == "lib/a.c");
}

TEST_CASE("a matcher that cannot work is refused with its cause") {
  const auto refusal_of = [](const std::vector<ProblemPattern>& patterns) { compile_matcher({.patterns = patterns}); };

  CHECK_THROWS_WITH(refusal_of({}), Contains("needs a 'pattern' or a 'base'"));
  CHECK_THROWS_WITH(refusal_of({{.regexp = "(a"}}), Contains("missing closing parenthesis"));
  CHECK_THROWS_WITH(refusal_of({{.regexp = "(a)", .line = 2}}), Contains("'line' names group 2"));
  CHECK_THROWS_WITH(refusal_of({{.regexp = "a"}}), Contains("'file'"));
  CHECK_THROWS_WITH(refusal_of({{.regexp = "(a)", .loop = true}}), Contains("'loop'"));
  CHECK_THROWS_WITH(refusal_of({{.regexp = "(a)", .file = 1}, {.regexp = "b"}}), Contains("'message'"));
  CHECK_THROWS_WITH(compile_matcher({.base = "$cobol"}), Contains("gcc, tsc"));
  CHECK_THROWS_WITH(compile_matcher({.base = "gcc", .folder = "${cwd}"}), Contains("${cwd}"));
}

TEST_CASE("a matcher's identity follows what it would find") {
  const auto identity = [](const MatcherSpec& spec) { return std::string(identity_of(*compile_matcher(spec))); };

  CHECK(identity({.base = "$tsc"}) == identity_of(*builtin_matcher("tsc")));
  CHECK(identity({.base = "tsc"}) != identity({.base = "gcc"}));
  CHECK(identity({.base = "tsc"}) != identity({.base = "tsc", .folder = "src"}));
  CHECK(identity({.base = "tsc"}) != identity({.base = "tsc", .severity = Severity::info}));
  CHECK(is_background(*compile_matcher({.base = "$tsc-watch"})));
  CHECK_FALSE(is_background(*builtin_matcher("$tsc")));
}

TEST_CASE("a flood of warnings is cut short, says so, and hides no error") {
  std::string output;
  for (int line = 1; line <= 1500; ++line) {
    output += fmt::format("a.c:{0}:1: warning: w\na.c:{0}:1: warning: w\n", line);
  }
  const ProblemLines found = scanned_with({.base = "gcc"}, output + "b.c:1:1: error: e\n");

  REQUIRE(found.size() == 1002);
  CHECK(found[999] == "pkg/a.c:1000:1 warning - w");
  CHECK(found[1000] == "pkg/b.c:1:1 error - e");
  CHECK_THAT(found[1001], Contains("only the first 1000"));
}

TEST_CASE("matchers see the start of a long line, and bytes that are not text") {
  const ProblemLines found = scanned_with(
      {.base = "gcc"}, "a.c:1:1: error: " + std::string(100'000, 'x') + "\ncaf\xe9.c:2:1: error: na\xefve\n");

  REQUIRE(found.size() == 2);
  CHECK(found[0].size() < 8300);
  CHECK(found[1] == "pkg/caf\\xe9.c:2:1 error - na\\xefve");
}

TEST_CASE("a regular expression that backtracks without end is stopped, and says so") {
  std::string output;
  for (int line = 0; line < 5000; ++line) {
    output += std::string(60, 'a') + "!\n";
  }
  const ProblemLines found = scanned_with({.patterns = {{.regexp = "^((a|aa)+)+$"}}}, output);

  REQUIRE(found.size() == 1);
  CHECK_THAT(found[0], Contains("backtracks too much"));
}

TEST_CASE("a regular expression that stays just within its steps all along a long line is stopped too") {
  std::string line;
  while (line.size() < 8000) {
    line += std::string(18, 'a') + ' ';
  }
  std::string output;
  for (int count = 0; count < 200; ++count) {
    output += line + '\n';
  }
  const ProblemLines found = scanned_with({.patterns = {{.regexp = "((?:a|a)+)[:;]"}}}, output);

  REQUIRE(found.size() == 1);
  CHECK_THAT(found[0], Contains("backtracks too much"));
}

TEST_CASE("no built-in matcher backtracks too much on long, repetitive lines") {
  const std::string piece = GENERATE(" ", "a", "a.b", ":1", "/a", " (", "Error", "(1,1)", "a  ");
  std::string filler;
  while (filler.size() < 8000) {
    filler += piece;
  }

  std::string output;
  for (int round = 0; round < 21; ++round) {
    output += fmt::format("{0}!\nError: x\n  at {0}!\n/a.js\n  1:1  error  x{0}!\n  File \"{0}!\n", filler);
  }
  for (const std::string& name : builtin_matcher_names()) {
    for (const std::string& line : scanned_with({.base = name}, output)) {
      CHECK_THAT(line, !Contains("backtracks"));
    }
  }
}

TEST_CASE("a line watch sees through colours, chunks and unfinished lines") {
  LineWatch watch("^ready on \\d+$");

  CHECK_FALSE(watch.feed(Stream::out, "not ready on 1\r\n\x1b[32mrea"));
  CHECK_FALSE(watch.feed(Stream::err, "dy on 2\n"));
  CHECK(watch.feed(Stream::out, "dy\x1b[0m on 80"));
  CHECK(watch.feed(Stream::out, "more\n"));
  CHECK_THROWS_WITH(LineWatch("["), Contains("invalid regular expression"));
}

}  // namespace
}  // namespace assay::test
