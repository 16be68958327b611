// The workspace as the nodes are to see it, and the way back into it for what jobs changed there. Safe on any thread.
#pragma once

#include <atomic>
#include <mutex>

#include "fleet/tree/contents.hpp"
#include "fleet/tree/tree.hpp"
#include "sandbox/folder_watch.hpp"

namespace assay {

/// One copy of the workspace on a node, used by one job at a time, so that each change there has one author.
struct Replica {
  unsigned number = 0;
  std::size_t revision = 0;              ///< How much of the mirror's journal it has had.
  std::vector<std::string> dirty_paths;  ///< Paths at which it may differ from that.
};

struct ReplicaUpdate {
  Tree files;  ///< What is to be at each of these paths, which may be nothing.
  std::int64_t taken_at_ns = 0;
};

/// How changes in the workspace are found. The kernel reports no write through a hard link that lies elsewhere.
enum class ScanExtent : std::uint8_t { reported_paths, every_path };

class Mirror {
 public:
  /// The `hidden` paths do not travel.
  Mirror(const std::string& root, std::vector<std::string> hidden);

  [[nodiscard]] int root() const { return root_.get(); }

  [[nodiscard]] const std::vector<std::string>& hidden() const { return hidden_; }

  /// What makes the replica like the workspace, as that is at some moment of this call. The replica counts as updated.
  ReplicaUpdate catch_up(Replica& replica, ScanExtent scan_extent);

  /// Makes a job's changes, except where the workspace no longer holds what the job found. Gives those paths.
  std::vector<std::string> bring_back(std::vector<TreeChange> changes, const ContentFolder& contents);

 private:
  void watch(int folder, const std::string& path);
  std::vector<std::string> take_dirty_paths();
  void look_again(std::vector<std::string> dirty_paths);

  Descriptor root_;
  std::vector<std::string> hidden_;
  std::atomic<std::uint64_t> whole_scans_begun_ = 0;

  std::mutex mutex_;
  std::optional<FolderWatch> watch_;     ///< Made for the first scan.
  std::atomic<bool> is_watched_ = true;  ///< If not, every job starts with a whole scan.
  Tree tree_;
  std::uint64_t latest_whole_scan_ = 0;
  bool is_sound_ = false;  ///< False while dirty_paths have been taken that the tree does not reflect.
  std::int64_t taken_at_ns_ = 0;
  std::vector<std::string> journal_;  ///< Each path, whenever it was found changed.
};

}  // namespace assay
