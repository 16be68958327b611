// Problem matchers: the built-in ones, and users' own in the form of VS Code's `problemMatcher`.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "jobs/outcome.hpp"

namespace assay {

/// One line of a problem. The numbers name groups of `regexp`, and 0 is the whole match.
struct ProblemPattern {
  std::string regexp;
  bool whole_file = false;  ///< `kind: file`: the problem has no line.
  std::optional<std::uint32_t> file;
  std::optional<std::uint32_t> location;  ///< "line", "line,column" or "line,column,line,column".
  std::optional<std::uint32_t> line;
  std::optional<std::uint32_t> column;
  std::optional<std::uint32_t> severity;
  std::optional<std::uint32_t> code;
  std::optional<std::uint32_t> message;
  bool loop = false;  ///< For the last of several patterns: each further line that matches is a problem too.
  std::string after;  ///< Matches lines that may stand between the previous pattern's line and this one's.

  static auto fields(auto& self, auto visit) {
    return visit(self.regexp, self.whole_file, self.file, self.location, self.line, self.column, self.severity,
                 self.code, self.message, self.loop, self.after);
  }
};

/// What is absent comes from `base`. As in VS Code, a single pattern's groups default to file 1, line 2, column 3 and
/// message 0.
struct MatcherSpec {
  std::string base;                  ///< A built-in's name.
  std::optional<Severity> severity;  ///< For problems whose pattern captures none. Else they are errors.

  /// The folder of `fileLocation`, where relative paths start: absolute, from the job's `dir`, or starting with
  /// `${workspaceFolder}`. An absolute path in the output is always taken as it is, so the kind changes nothing.
  std::string folder;

  std::vector<ProblemPattern> patterns;
  bool background = false;  ///< It has a `background` (or `watching`) section.
};

class Matcher;

/// Null if there is none of that name. VS Code's names (`$tsc`, `$tsc-watch`) work too. Compiles nothing yet.
std::shared_ptr<const Matcher> builtin_matcher(std::string_view name);
std::vector<std::string> builtin_matcher_names();

/// Throws an `Error` that names the cause.
std::shared_ptr<const Matcher> compile_matcher(const MatcherSpec& spec);

/// Whether it is meant for a watcher, which never ends and so cannot be cached.
bool is_background(const Matcher& matcher);

}  // namespace assay
