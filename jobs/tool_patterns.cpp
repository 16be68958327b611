#include "jobs/tool_patterns.hpp"

#include <algorithm>

#include "jobs/tools.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

NamePatterns patterns_in(std::string_view Tool::* column) {
  NamePatterns patterns;
  for (const Tool& tool : known_tools()) {
    for (const std::string_view pattern : split(tool.*column, ' ')) {
      patterns.add(pattern);
    }
  }
  return patterns;
}

/// The other words of the cell whose first matches the name.
std::vector<std::string_view> rest_of_row(std::string_view Tool::* column, std::string_view name) {
  for (const Tool& tool : known_tools()) {
    const std::string_view cell = tool.*column;
    if (const std::size_t end = cell.find(' '); !cell.empty() && name_matches(cell.substr(0, end), name)) {
      return split(cell.substr(end + 1), ' ');
    }
  }
  return {};
}

bool ends_as(std::string_view pattern, std::string_view path) {
  for (; !pattern.empty(); pattern = parent_path(pattern), path = parent_path(path)) {
    if (!name_matches(file_name(pattern), file_name(path))) {
      return false;
    }
  }
  return true;
}

}  // namespace

void NamePatterns::add(std::string_view pattern) {
  if (pattern.find('*') == std::string_view::npos) {
    exact_.insert(pattern);
  } else {
    wild_.push_back(pattern);
  }
}

bool NamePatterns::match(std::string_view name) const {
  return exact_.contains(name) ||
         std::ranges::any_of(wild_, [&](std::string_view pattern) { return name_matches(pattern, name); });
}

ToolState::ToolState(const std::function<std::string(std::string_view)>& folder_named)
    : notes_(patterns_in(&Tool::notes)) {
  for (const Tool& tool : known_tools()) {
    for (const std::string_view pattern : split(tool.state, ' ')) {
      const bool is_anchored = pattern.find_first_of("~$/") == 0;
      if (!is_anchored) {
        const std::string folder(parent_path(pattern));
        (folder.empty() ? anywhere_ : by_folder_name_[folder]).add(file_name(pattern));
        continue;
      }

      const std::string_view anchor = pattern.substr(0, pattern.find('/', 1));
      if (const std::string start = folder_named(anchor); !start.empty()) {
        const std::string path = start + std::string(pattern.substr(anchor.size()));
        by_folder_[std::string(parent_path(path))].emplace_back(file_name(path));
      }
    }
  }
}

std::string_view ToolState::holding(std::string_view path) const {
  bool is_note = false;
  for (std::string_view at = path; !at.empty() && at != "/"; at = parent_path(at)) {
    const std::string_view name = file_name(at);
    const auto named = by_folder_name_.find(file_name(parent_path(at)));
    const auto anchored = by_folder_.find(parent_path(at));
    const auto matches = [&](const std::string& pattern) { return name_matches(pattern, name); };

    if (anywhere_.match(name) || (named != by_folder_name_.end() && named->second.match(name)) ||
        (anchored != by_folder_.end() && std::ranges::any_of(anchored->second, matches))) {
      return is_note ? std::string_view() : at;
    }
    is_note = is_note || notes_.match(name);
  }
  return {};
}

bool ToolState::is_way(std::string_view path) const {
  if (!path.starts_with('/')) {
    return by_folder_name_.contains(file_name(path));
  }
  return std::ranges::any_of(by_folder_, [&](const auto& anchored) { return is_within(path, anchored.first); });
}

bool is_obeyed_by_tools(std::string_view variable) {
  static const NamePatterns obeyed = patterns_in(&Tool::variables);
  return obeyed.match(variable);
}

bool is_launch_variable(std::string_view variable, const Environment& caller) {
  return std::ranges::any_of(known_tools(), [&](const Tool& tool) {
    const auto matches = [&](std::string_view pattern) { return name_matches(pattern, variable); };
    const std::string_view first = tool.launch_variables.substr(0, tool.launch_variables.find(' '));
    return !first.empty() && caller.contains(first) && std::ranges::any_of(split(tool.launch_variables, ' '), matches);
  });
}

std::vector<std::string_view> programs_of_launch_folder(std::string_view folder) {
  return rest_of_row(&Tool::launch_folder, file_name(folder));
}

std::vector<std::string_view> names_sought_upwards_by(std::string_view program) {
  return rest_of_row(&Tool::upward_search, program);
}

bool is_installed_file(std::string_view path) {
  static const NamePatterns installed = patterns_in(&Tool::installed);
  for (; !path.empty() && path != "/"; path = parent_path(path)) {
    if (installed.match(file_name(path))) {
      return true;
    }
  }
  return false;
}

std::optional<std::vector<std::string_view>> idle_lines_of(std::string_view path) {
  static const auto partial_files = [] {
    std::vector<std::pair<std::string_view, const Tool*>> files;
    for (const Tool& tool : known_tools()) {
      for (const std::string_view pattern : split(tool.partial_files, ' ')) {
        files.emplace_back(pattern, &tool);
      }
    }
    return files;
  }();

  for (const auto& [pattern, tool] : partial_files) {
    if (ends_as(pattern, path)) {
      return split(tool->idle_lines, ' ');
    }
  }
  return std::nullopt;
}

}  // namespace assay
