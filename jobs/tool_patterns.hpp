// Answers questions from the table of tools. They are asked for every path and variable, so the patterns are indexed.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "jobs/job.hpp"

namespace assay {

/// Names and patterns of names.
class NamePatterns {
 public:
  /// `pattern` outlives this.
  void add(std::string_view pattern);

  [[nodiscard]] bool match(std::string_view name) const;

 private:
  std::unordered_set<std::string_view> exact_;
  std::vector<std::string_view> wild_;
};

/// Where tools keep their state for one user.
class ToolState {
 public:
  /// `folder_named` gives the real folder for `~`, `$VARIABLE` or an absolute path, and nothing if there is none.
  explicit ToolState(const std::function<std::string(std::string_view)>& folder_named);

  /// The state that holds the path, or nothing. The path is absolute, or else lies in the workspace.
  [[nodiscard]] std::string_view holding(std::string_view path) const;

  /// Whether a tool makes this folder on the way to its state.
  [[nodiscard]] bool is_way(std::string_view path) const;

 private:
  NamePatterns anywhere_;
  std::map<std::string, NamePatterns, std::less<>> by_folder_name_;
  std::map<std::string, std::vector<std::string>, std::less<>> by_folder_;
  NamePatterns notes_;
};

bool is_obeyed_by_tools(std::string_view variable);

/// Whether the tool that started Assay set it.
bool is_launch_variable(std::string_view variable, const Environment& caller);

/// Empty unless a launcher makes folders of this name.
std::vector<std::string_view> programs_of_launch_folder(std::string_view folder);

std::vector<std::string_view> names_sought_upwards_by(std::string_view program);

bool is_installed_file(std::string_view path);

/// For a file that counts in part, the marks of the lines that do not count. Absent for any other.
std::optional<std::vector<std::string_view>> idle_lines_of(std::string_view path);

}  // namespace assay
