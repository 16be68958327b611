// Reads a job's `problems`: built-in matchers by name, and users' own in VS Code's form.
#include "jobs/problems/matcher.hpp"
#include "jobs/syntax/sections.hpp"
#include "support/error.hpp"

namespace assay {
namespace {

std::shared_ptr<const Matcher> read_builtin_matcher(const Value& value) {
  const auto name = value.text();
  auto matcher = name ? builtin_matcher(*name) : nullptr;
  if (name && !matcher) {
    value.reject(fmt::format("there is no built-in matcher {}", in_ticks(*name)),
                 suggestion(*name, builtin_matcher_names()));
  }
  return matcher;
}

ProblemPattern read_problem_pattern(const Value& value) {
  value.allow(pattern_keys);
  if (!value["regexp"]) {
    value.reject_key("a pattern needs a `regexp`", "as in `regexp: '^(.*):(\\d+): (.*)$'`");
  }

  const auto group = [&](std::string_view key) { return value[key].number(group_bounds); };
  group("endLine");
  group("endColumn");
  return {
      .regexp = value["regexp"].text().value_or(""),
      .whole_file = value["kind"].choice(pattern_kinds) == "file",
      .file = group("file"),
      .location = group("location"),
      .line = group("line"),
      .column = group("column"),
      .severity = group("severity"),
      .code = group("code"),
      .message = group("message"),
      .loop = value["loop"].boolean().value_or(false),
  };
}

std::optional<Severity> read_severity(const Value& value) {
  const auto word = value.choice(severity_names);
  for (const Severity severity : {Severity::error, Severity::warning, Severity::info}) {
    if (word == name_of(severity)) {
      return severity;
    }
  }
  return std::nullopt;
}

/// The folder of `[kind, folder]`.
std::string read_file_location(const Value& value) {
  const std::vector<Value> words = value.is(NodeKind::list) ? value.items() : std::vector{value};
  if (words.empty() || words.size() > 2) {
    value.reject("`fileLocation` takes a kind and perhaps a folder", "as in [relative, src]");
    return {};
  }
  return words.front().choice(file_location_kinds) && words.size() == 2 ? words.back().text().value_or("") : "";
}

std::shared_ptr<const Matcher> read_own_matcher(const Value& value) {
  value.allow(matcher_keys);

  MatcherSpec spec;
  spec.base = read_builtin_matcher(value["base"]) ? value["base"].typed() : "";
  spec.severity = read_severity(value["severity"]);
  spec.folder = read_file_location(value["fileLocation"]);
  spec.background = value["background"] || value["watching"];

  const Value patterns = value["pattern"];
  if (patterns) {
    for (const Value& pattern : patterns.is(NodeKind::list) ? patterns.items() : std::vector{patterns}) {
      spec.patterns.push_back(read_problem_pattern(pattern));
    }
  }

  try {
    return compile_matcher(spec);
  } catch (const Error& error) {
    (patterns ? patterns : value).reject_key(error.what(), "matchers take the form of VS Code's `problemMatcher`");
    return nullptr;
  }
}

}  // namespace

std::vector<std::shared_ptr<const Matcher>> read_matchers(const Value& list) {
  std::vector<std::shared_ptr<const Matcher>> matchers;
  for (const Value& item : list.items()) {
    if (auto matcher = item.is(NodeKind::map) ? read_own_matcher(item) : read_builtin_matcher(item)) {
      matchers.push_back(std::move(matcher));
    }
  }
  return matchers;
}

}  // namespace assay
