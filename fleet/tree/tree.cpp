#include "fleet/tree/tree.hpp"

#include <algorithm>

namespace assay {
namespace {

auto first_from(auto& tree, std::string_view path) {
  return std::ranges::lower_bound(tree, path, std::less(), &TreeFile::path);
}

}  // namespace

const TreeFile* entry_of(const Tree& tree, std::string_view path) {
  const auto found = first_from(tree, path);
  return found != tree.end() && found->path == path ? &*found : nullptr;
}

TreeFile find_in_tree(const Tree& tree, std::string_view path) {
  const TreeFile* found = entry_of(tree, path);
  return found != nullptr ? *found : TreeFile{.path = std::string(path)};
}

std::span<const TreeFile> entries_below(const Tree& tree, const std::string& folder) {
  if (folder.empty()) {
    return tree;
  }
  return {first_from(tree, folder + '/'), first_from(tree, folder + static_cast<char>('/' + 1))};
}

void amend_tree(Tree& tree, Tree news) {
  Tree added;
  for (TreeFile& file : news) {
    if (const auto place = first_from(tree, file.path); place != tree.end() && place->path == file.path) {
      *place = std::move(file);
    } else {
      added.push_back(std::move(file));
    }
  }

  if (!added.empty()) {
    Tree merged(tree.size() + added.size());
    const auto by_path = [](const TreeFile& one, const TreeFile& other) { return one.path < other.path; };
    std::merge(std::move_iterator(tree.begin()), std::move_iterator(tree.end()), std::move_iterator(added.begin()),
               std::move_iterator(added.end()), merged.begin(), by_path);
    tree = std::move(merged);
  }
  std::erase_if(tree, [](const TreeFile& file) { return file.is(FileKind::missing); });
}

}  // namespace assay
