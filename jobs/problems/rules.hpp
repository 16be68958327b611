// What a matcher is made of. Only this folder looks inside one.
#pragma once

#include <string>
#include <vector>

#include "jobs/problems/matcher.hpp"

namespace assay {

/// Patterns for consecutive lines, which together give one problem. Its groups are all spelled out.
using ProblemRule = std::vector<ProblemPattern>;

/// Only text, so that a restored job pays for no regular expression. Each scanner compiles its own.
class Matcher {
 public:
  std::vector<ProblemRule> rules;
  Severity severity = Severity::error;
  std::string folder;
  bool background = false;

  /// Where the tool names files from a folder above the job's, as cargo does from its workspace's root.
  bool searches_upwards = false;

  std::string identity;
};

/// What follows a leading `${workspaceFolder}`, if there is one.
std::optional<std::string_view> below_workspace_variable(std::string_view folder);

struct BuiltinMatcher {
  std::string_view name;
  std::vector<std::string_view> aliases;  ///< In VS Code and its usual extensions, less the `$`.
  Matcher matcher;
};

std::vector<BuiltinMatcher> describe_builtin_matchers();

}  // namespace assay
