// Brings a description of a tree up to date from the disk. It follows no link.
#pragma once

#include <functional>

#include "fleet/tree/tree.hpp"

namespace assay {

struct ScanScope {
  int root;
  const std::vector<std::string>& hidden;  ///< Paths that are left out, with all below them.

  /// Called on any thread, with a folder that is about to be listed.
  std::function<void(int folder, const std::string& path)> before_listing;
};

/// The dirty path that stands for the whole tree.
inline constexpr const char* whole_tree = "";

/// Looks at each dirty path and all below it, and takes the rest to be as it was. Gives what changed, sorted. A file is
/// read only if its stamp is not that in `tree`.
std::vector<TreeChange> rescan(Tree& tree, std::vector<std::string> dirty_paths, const ScanScope& scope);

/// What is at the path now.
TreeFile look_at_file(int root, const std::string& path, const Tree& earlier);

/// Whether a changed file has a second name, under which it changes without anybody naming it.
bool has_hard_link(int root, const std::vector<TreeChange>& changes);

}  // namespace assay
