// What was found at a path, as a plain value.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "stores/cache/facts.hpp"

namespace assay {

/// An XXH3 of a path's whole status. If it is as before, so is the content.
using Stamp = std::uint64_t;

/// Matches nothing. It stands for a file so fresh that another write could share its timestamps.
inline constexpr Stamp no_stamp = 0;

Stamp stamp_of(const FileStatus& status);

/// The stamp to remember for what is read after `now_ns`.
Stamp lasting_stamp(const FileStatus& status, std::int64_t now_ns);

struct FileSnapshot {
  std::string path;
  FileState state;
  Stamp stamp = no_stamp;
  bool contains_root = false;  ///< Its content holds the workspace's absolute path.

  // Not remembered between runs:
  FileStatus status;
  bool is_read = false;  ///< If not, only `path` and `status` are known.

  static auto fields(auto& self, auto visit) { return visit(self.path, self.state, self.stamp, self.contains_root); }
};

inline bool has_content(FileKind kind) {
  return kind == FileKind::file || kind == FileKind::link;
}

/// The state that goes with a status and a content.
FileState state_of(std::string_view path, const FileStatus& status, const Digest& content = {});

/// Whether a portable path lies in the workspace.
bool is_in_workspace(std::string_view path);

/// Whether a change at this path in the workspace can concern a section that jobs share.
bool may_be_shared(std::string_view path);

/// A portable path as people write it.
std::string shown_path(std::string_view portable);

/// Among items that are sorted by their `path`. Null if there is none.
template <typename Item>
const Item* find_by_path(const std::vector<Item>& items, std::string_view path) {
  const auto found = std::ranges::partition_point(items, [&](const Item& item) { return item.path < path; });
  return found != items.end() && found->path == path ? &*found : nullptr;
}

}  // namespace assay
