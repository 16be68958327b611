// What has changed in a tree. File events say which folders to look at, and their stat data says what happened.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "sandbox/file_events.hpp"
#include "support/file_status.hpp"

namespace assay {

struct PathChange {
  std::string path;  ///< From the root.
  FileStatus before;
  FileStatus after;

  [[nodiscard]] bool involves(FileKind kind) const { return before.kind == kind || after.kind == kind; }
};

class TreeWatch {
 public:
  /// Says of each folder whether to look inside.
  using FolderFilter = std::function<std::vector<bool>(const std::vector<std::string>&)>;

  /// `on_hint` runs on the context's thread when there may be something to take.
  TreeWatch(asio::io_context& context, std::string root, FolderFilter filter, std::function<void()> on_hint);

  /// All since the last call. To the first, the whole tree is new.
  std::vector<PathChange> take_changes();

  /// Makes the next look cover every folder, and ask the filter again.
  void doubt_everything();

 private:
  using Entries = std::map<std::string, FileStatus>;

  void hint(const std::string& folder);
  [[nodiscard]] Entries read_entries(const std::string& folder) const;

  /// Returns its subfolders.
  std::vector<std::string> rescan(const std::string& folder, std::vector<PathChange>& changes);
  void leave(const std::string& folder, std::vector<PathChange>& lost);

  std::string root_;
  FolderFilter filter_;
  std::function<void()> on_hint_;
  std::map<std::string, Entries> folders_;
  std::set<std::string> doubted_{""};
  std::size_t hints_ = 0;
  FileEvents events_;
};

}  // namespace assay
