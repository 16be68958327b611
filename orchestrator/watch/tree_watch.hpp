// What has changed in a tree. File events say which folders to look at, and their stat data says what happened.
#pragma once

#include <asio/io_context.hpp>
#include <asio/posix/stream_descriptor.hpp>

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "sandbox/folder_watch.hpp"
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
  void mark_all_dirty();

 private:
  using Entries = std::map<std::string, FileStatus>;

  void await_events();
  void take_events();
  [[nodiscard]] Entries read_entries(const std::string& folder) const;

  /// Returns its subfolders.
  std::vector<std::string> rescan(const std::string& folder, std::vector<PathChange>& changes);
  void leave(const std::string& folder, std::vector<PathChange>& lost);

  std::string root_;
  FolderFilter filter_;
  std::function<void()> on_hint_;
  std::map<std::string, Entries> folders_;
  std::set<std::string> dirty_{""};
  FolderWatch events_;
  asio::posix::stream_descriptor readiness_;
  std::shared_ptr<bool> is_alive_ = std::make_shared<bool>(true);  ///< A handler may already be queued when this goes.
};

}  // namespace assay
