// The built-in matchers. Each rule follows a sample of the lines that it is for.
#include "jobs/problems/rules.hpp"

namespace assay {
namespace {

// src/m.c:2:7: warning: unused variable 'x' [-Wunused-variable]
Matcher gcc_matcher() {
  const ProblemPattern diagnostic{
      .regexp = R"(^([^\s:][^:]*+):(\d++):(?:(\d++):)? (?:fatal )?(error|warning): (.*?)(?: \[(-[Wf][^\] ]++)\])?$)",
      .file = 1,
      .line = 2,
      .column = 3,
      .severity = 4,
      .code = 6,
      .message = 5};
  return {.rules = {{diagnostic}}};
}

// src/a.ts(3,9): error TS2322: Type 'string' is not assignable to type 'number'.
// src/a.ts:3:9 - error TS2322: Type 'string' is not assignable to type 'number'.
Matcher tsc_matcher() {
  const ProblemPattern diagnostic{
      .regexp = R"(^(\S.*?)(?|\((\d++),(\d++)\):|:(\d++):(\d++) -) (error|warning|message) (TS\d++): (.*)$)",
      .file = 1,
      .line = 2,
      .column = 3,
      .severity = 4,
      .code = 5,
      .message = 6};
  return {.rules = {{diagnostic}}};
}

// /project/src/a.js
//   1:7  error  'x' is assigned a value but never used  no-unused-vars
Matcher eslint_matcher() {
  const ProblemPattern file{.regexp = R"(^(/.*|[^\s:]+\.\w+)$)", .file = 1};
  const ProblemPattern finding{
      .regexp = R"(^ ++(\d++):(\d++) ++(error|warning) ++(.*?)(?:(?<! ) {2,}+([@\w/-]++))? *+$)",
      .line = 1,
      .column = 2,
      .severity = 3,
      .code = 5,
      .message = 4,
      .loop = true,
      .after = R"(\S)"};
  return {.rules = {{file, finding}}};
}

// error[E0308]: mismatched types
//  --> src/main.rs:2:18
//
// src/main.rs:2:18: error[E0308]: mismatched types
//
// thread 'tests::adds' panicked at src/lib.rs:7:9:
// assertion failed: false
Matcher cargo_matcher() {
  const ProblemPattern heading{
      .regexp = R"(^(error|warning)(?:\[(\w++)\])?: (.*)$)", .severity = 1, .code = 2, .message = 3};
  const ProblemPattern arrow{
      .regexp = R"(^ *+--> (.+):(\d++):(\d++)$)", .file = 1, .line = 2, .column = 3, .after = R"(^ {7,}+[^\s|=])"};
  const ProblemPattern brief{.regexp = R"(^([^\s:][^:]*+):(\d++):(\d++): (error|warning)(?:\[(\w++)\])?: (.*)$)",
                             .file = 1,
                             .line = 2,
                             .column = 3,
                             .severity = 4,
                             .code = 5,
                             .message = 6};
  const ProblemPattern panic{
      .regexp = R"(^thread '.*?' (?:\(\d++\) )?panicked at (.+):(\d++):(\d++):$)", .file = 1, .line = 2, .column = 3};
  const ProblemPattern cause{.regexp = R"(^.+$)", .message = 0};
  const ProblemPattern panic_before_1_73{.regexp = R"(^thread '.*?' panicked at '(.*)', (.+):(\d++):(\d++)$)",
                                         .file = 2,
                                         .line = 3,
                                         .column = 4,
                                         .message = 1};
  return {.rules = {{heading, arrow}, {brief}, {panic, cause}, {panic_before_1_73}}, .searches_upwards = true};
}

// The last frame outside the standard library and installed packages:
//   File "app/main.py", line 3, in parse
// ValueError: not a number
//
// app/main.py:3: DeprecationWarning: use parse_all
Matcher python_matcher() {
  const ProblemPattern frame{
      .regexp = R"re(^ ++File "(?!<|[^"]*?/(?:lib(?:64)?/python3|site-packages/))([^"]++)", line (\d++))re",
      .file = 1,
      .line = 2};
  const ProblemPattern exception{
      .regexp = R"(^([A-Za-z_][\w.<>]*+)(?:: .*|:)?$)", .code = 1, .message = 0, .after = R"(^\s)"};
  const ProblemPattern warning{.regexp = R"(^ *+([^\s:][^:]*?\.py):(\d++): (\w*(Warning)): (.*)$)",
                               .file = 1,
                               .line = 2,
                               .severity = 4,
                               .code = 3,
                               .message = 5};
  return {.rules = {{frame, exception}, {warning}}};
}

// The first frame outside Node and installed packages:
// TypeError: x is not a function
//     at main (/project/app.js:3:9)
//
// A syntax error has no such frame, and is located above its source line:
// /project/app.js:3
// SyntaxError: Unexpected token ';'
Matcher node_matcher() {
  const ProblemPattern thrown{
      .regexp = R"(^ *+(?:Uncaught )?((\w*(?:Error|Exception))(?: \[\w++\])?(?:: .*)?)$)", .code = 2, .message = 1};
  const ProblemPattern frame{
      .regexp = R"(^ ++at (?!.*(?:\bnode:|node_modules/|<anonymous>:|\[eval|\[stdin))(?:async )?+(?:[^/]*? \()?+)"
                R"((.*?):(\d++):(\d++)\)?(?: \{)?$)",
      .file = 1,
      .line = 2,
      .column = 3,
      .after = R"(^(?!Node\.js v))"};
  const ProblemPattern source{.regexp = R"(^((?:file://)?/.*):(\d++)$)", .file = 1, .line = 2};
  const ProblemPattern syntax{
      .regexp = R"(^(SyntaxError): .*$)", .code = 1, .message = 0, .after = R"(^(?!\w*Error\b))"};
  return {.rules = {{source, syntax}, {thrown, frame}}};
}

// app/a.py:1:8: F401 [*] `os` imported but unused
//
// F401 [*] `os` imported but unused
//  --> app/a.py:1:8
Matcher ruff_matcher() {
  const ProblemPattern concise{
      .regexp = R"(^([^\s:][^:]*+):(\d++):(\d++): ([A-Z]++\d++|[\w-]++(?=:)):? (?:\[\*\] )?(.*)$)",
      .file = 1,
      .line = 2,
      .column = 3,
      .code = 4,
      .message = 5};
  const ProblemPattern heading{.regexp = R"(^([A-Z]++\d++|[\w-]++(?=:)):? (?:\[\*\] )?(.*)$)", .code = 1, .message = 2};
  const ProblemPattern arrow{.regexp = R"(^ *+--> (.+):(\d++):(\d++)$)", .file = 1, .line = 2, .column = 3};
  return {.rules = {{concise}, {heading, arrow}}};
}

// app/a.py:3: error: Incompatible return value type (got "str", expected "int")  [return-value]
Matcher mypy_matcher() {
  const ProblemPattern diagnostic{
      .regexp = R"(^([^\s:][^:]*+):(\d++):(?:(\d++):(?:\d++:\d++:)?)? (error|warning): (.*?)(?:  \[([\w-]++)\])?$)",
      .file = 1,
      .line = 2,
      .column = 3,
      .severity = 4,
      .code = 6,
      .message = 5};
  return {.rules = {{diagnostic}}};
}

// E       assert 1 == 2
//
// tests/test_a.py:5: AssertionError
//
// An error in collecting a file, or any in the short style:
// tests/test_b.py:1: in <module>
//     import absent
// E   ModuleNotFoundError: No module named 'absent'
Matcher pytest_matcher() {
  const ProblemPattern cause{.regexp = R"(^E {3,}+(\S.*)$)", .message = 1};
  const ProblemPattern place{
      .regexp = R"(^([^\s:][^:]*?\.py):(\d++): (\w++)$)", .file = 1, .line = 2, .code = 3, .after = R"(^(?:E .*|E|)$)"};
  const ProblemPattern frame{
      .regexp = R"(^(?!.*(?:site-packages|lib/python3))([^\s:][^:]*?\.py):(\d++): in \S++$)", .file = 1, .line = 2};
  const ProblemPattern raised{.regexp = R"(^E {3,}+(\S.*)$)", .message = 1, .after = R"(^ {4})"};
  return {.rules = {{frame, raised}, {cause, place}}};
}

// ./a.go:3:9: undefined: missing
//     a_test.go:7: got 1, want 2
Matcher go_matcher() {
  const ProblemPattern diagnostic{.regexp = R"(^(?:vet: )?([^\s:][^:]*?\.go):(\d++):(?:(\d++):)? (.*)$)",
                                  .file = 1,
                                  .line = 2,
                                  .column = 3,
                                  .message = 4};
  const ProblemPattern failure{.regexp = R"(^ *+--- FAIL: (\S++))", .code = 1};
  const ProblemPattern report{
      .regexp = R"(^ {4,}+(\S[^:]*?\.go):(\d++): ?(.*)$)", .file = 1, .line = 2, .message = 3, .loop = true};
  return {.rules = {{diagnostic}, {failure, report}}};
}

// src/A.java:3: warning: [rawtypes] found raw type: List
// [ERROR] /project/src/A.java:[3,5] cannot find symbol
Matcher javac_matcher() {
  const ProblemPattern plain{.regexp = R"(^([^\s:][^:]*?\.java):(\d++): (error|warning): (?:\[([\w-]++)\] )?(.*)$)",
                             .file = 1,
                             .line = 2,
                             .severity = 3,
                             .code = 4,
                             .message = 5};
  const ProblemPattern from_maven{.regexp = R"(^\[(ERROR|WARNING)\] (.+?\.java):\[(\d++),(\d++)\] (.*)$)",
                                  .file = 2,
                                  .line = 3,
                                  .column = 4,
                                  .severity = 1,
                                  .message = 5};
  return {.rules = {{plain}, {from_maven}}};
}

// AssertionError: expected 1 to be 2
//  ❯ src/a.test.js:3:27
Matcher vitest_matcher() {
  const ProblemPattern thrown{.regexp = R"(^(\w*Error): .*$)", .code = 1, .message = 0};
  const ProblemPattern frame{.regexp = R"(^ ❯ (?!.*node_modules/)(?:[^\s/]++ )?(\S[^:]*+):(\d++):(\d++)$)",
                             .file = 1,
                             .line = 2,
                             .column = 3,
                             .after = R"(^(?!⎯| FAIL ))"};
  return {.rules = {{thrown, frame}}};
}

}  // namespace

std::vector<BuiltinMatcher> describe_builtin_matchers() {
  return {{"gcc", {"clang"}, gcc_matcher()},
          {"tsc", {"tsc-watch"}, tsc_matcher()},
          {"eslint-stylish", {}, eslint_matcher()},
          {"cargo", {"rustc", "rustc-watch"}, cargo_matcher()},
          {"python", {}, python_matcher()},
          {"node", {}, node_matcher()},
          {"ruff", {}, ruff_matcher()},
          {"mypy", {}, mypy_matcher()},
          {"pytest", {}, pytest_matcher()},
          {"go", {}, go_matcher()},
          {"javac", {}, javac_matcher()},
          {"vitest", {}, vitest_matcher()}};
}

}  // namespace assay
