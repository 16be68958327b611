#include "support/paths.hpp"

#include <filesystem>

namespace assay {

std::string join_path(std::string_view folder, std::string_view name) {
  if (folder.empty() || name.starts_with('/')) {
    return std::string(name);
  }

  std::string joined;
  joined.reserve(folder.size() + 1 + name.size());
  joined += folder;
  if (!name.empty() && !folder.ends_with('/')) {
    joined += '/';
  }
  joined += name;
  return joined;
}

std::string normal_path(std::string_view path) {
  std::string normal = std::filesystem::path(path).lexically_normal().native();
  if (normal.size() > 1 && normal.ends_with('/')) {
    normal.pop_back();
  }
  return normal == "." ? std::string() : normal;
}

std::string_view parent_path(std::string_view path) {
  const auto slash = path.rfind('/');
  if (slash == std::string_view::npos) {
    return {};
  }
  return path.substr(0, slash == 0 ? 1 : slash);
}

std::string_view file_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

std::optional<std::string_view> path_below(std::string_view folder, std::string_view path) {
  if (folder.empty()) {
    const bool leaves = path.starts_with('/') || path == ".." || path.starts_with("../");
    return leaves ? std::nullopt : std::optional(path);
  }
  if (!path.starts_with(folder)) {
    return std::nullopt;
  }

  path.remove_prefix(folder.size());
  if (path.empty() || folder == "/") {
    return path;
  }
  return path.starts_with('/') ? std::optional(path.substr(1)) : std::nullopt;
}

bool has_part(std::string_view path, std::string_view name) {
  for (auto at = path.find(name); at != std::string_view::npos; at = path.find(name, at + 1)) {
    const auto end = at + name.size();
    if ((at == 0 || path[at - 1] == '/') && (end == path.size() || path[end] == '/')) {
      return true;
    }
  }
  return false;
}

}  // namespace assay
