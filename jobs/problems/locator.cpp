#include "jobs/problems/locator.hpp"

#include <algorithm>
#include <charconv>

#include "support/file_status.hpp"
#include "support/paths.hpp"

namespace assay {
namespace {

constexpr std::size_t remembered_folders = 32;

/// Node names a module by its `file:` URL.
std::string path_of_reported(std::string_view name) {
  constexpr std::string_view scheme = "file://";
  if (!name.starts_with(scheme)) {
    return std::string(name);
  }

  std::string path;
  for (name.remove_prefix(scheme.size()); !name.empty();) {
    unsigned char byte = 0;
    const bool escaped = name.size() >= 3 && name.front() == '%' &&
                         std::from_chars(&name[1], name.data() + 3, byte, 16).ptr == name.data() + 3;
    path += escaped ? static_cast<char>(byte) : name.front();
    name.remove_prefix(escaped ? 3 : 1);
  }
  return path;
}

/// The folder in "make[1]: Entering directory '/a/b'", or nothing.
std::string_view announced_folder(std::string_view line, std::string_view words) {
  line.remove_prefix(std::min(line.size(), line.find(':')));
  if (!line.starts_with(words) || line.size() < words.size() + 2) {
    return {};
  }
  return line.substr(words.size() + 1, line.size() - words.size() - 2);
}

void remember_folder(std::vector<std::string>& folders, std::string folder) {
  if (folders.size() == remembered_folders) {
    folders.erase(folders.begin());
  }
  folders.push_back(std::move(folder));
}

}  // namespace

FileLocator::FileLocator(std::string root, std::string_view dir)
    : root_(std::move(root)), dir_(normal_path(join_path(root_, dir))) {}

void FileLocator::read(std::string_view line) {
  if (!line.ends_with('\'')) {
    return;
  }

  if (const auto entered = announced_folder(line, ": Entering directory "); !entered.empty()) {
    remember_folder(entered_, join_path(dir_, entered));
  } else if (const auto left = announced_folder(line, ": Leaving directory "); !left.empty()) {
    std::erase(entered_, join_path(dir_, left));
    remember_folder(left_, join_path(dir_, left));
  }
}

std::string FileLocator::locate(const Matcher& matcher, std::string_view name) const {
  const auto below_root = below_workspace_variable(matcher.folder);
  const std::string own = normal_path(below_root ? root_ + std::string(*below_root) : join_path(dir_, matcher.folder));
  const std::string file = path_of_reported(name);

  std::string path = join_path(own, file);
  if (const std::vector<std::string> folders = likely_folders(matcher, own); folders.size() > 1) {
    const auto holder = std::ranges::find_if(
        folders, [&](const std::string& folder) { return status_of(join_path(folder, file)).exists(); });
    path = holder == folders.end() ? path : join_path(*holder, file);
  }

  path = normal_path(path);
  return std::string(path_below(root_, path).value_or(path));
}

std::vector<std::string> FileLocator::likely_folders(const Matcher& matcher, const std::string& own) const {
  std::vector<std::string> folders(entered_.rbegin(), entered_.rend());
  folders.push_back(own);
  while (matcher.searches_upwards && folders.back() != root_ && is_within(root_, folders.back())) {
    std::string parent(parent_path(folders.back()));
    folders.push_back(std::move(parent));
  }
  folders.insert(folders.end(), left_.rbegin(), left_.rend());
  return folders;
}

}  // namespace assay
