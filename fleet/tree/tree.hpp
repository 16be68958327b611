// All that is in a folder, described by content, so that two machines can tell how their copies differ.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "cache/disk/disk.hpp"

namespace assay {

struct TreeFile {
  std::string path;  ///< From the root.
  FileState state;
  std::string link_target;
  std::int64_t modified_ns = 0;  ///< Of a file only. Build tools go by it.
  Stamp stamp = no_stamp;        ///< Means something only on the machine that took it.

  static auto fields(auto& self, auto visit) {
    return visit(self.path, self.state, self.link_target, self.modified_ns, self.stamp);
  }

  [[nodiscard]] bool is(FileKind kind) const { return state.kind == kind; }

  /// A socket, a device and what may not be read cannot be copied.
  [[nodiscard]] bool can_travel() const { return !is(FileKind::other) && !is(FileKind::denied); }
};

/// Sorted by path, so a folder comes before what it holds.
using Tree = std::vector<TreeFile>;

struct TreeChange {
  TreeFile before;
  TreeFile after;  ///< Both have the path, even if one is missing.

  static auto fields(auto& self, auto visit) { return visit(self.before, self.after); }

  [[nodiscard]] const std::string& path() const { return after.path; }

  [[nodiscard]] bool needs_content() const {
    return after.is(FileKind::file) && (!before.is(FileKind::file) || before.state.content != after.state.content);
  }
};

/// Null, if the tree has no such path.
const TreeFile* entry_of(const Tree& tree, std::string_view path);

/// `missing`, if the tree has no such path.
TreeFile find_in_tree(const Tree& tree, std::string_view path);

std::span<const TreeFile> entries_below(const Tree& tree, const std::string& folder);

/// Each of the sorted `news` takes the place of what was at its path. One that is `missing` leaves none.
void amend_tree(Tree& tree, Tree news);

}  // namespace assay
