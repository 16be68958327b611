// A node's side of a replica: a copy of the workspace, and what is remembered of it from one step to the next.
#pragma once

#include "fleet/digest_memo.hpp"
#include "fleet/node/bind_mounts.hpp"
#include "fleet/tree/contents.hpp"

namespace assay {

class ReplicaFolder {
 public:
  /// Puts the copy at the workspace's own path, for this process and its children.
  ReplicaFolder(const std::string& node_folder, const StepOrder& order);

  ContentFolder& contents() { return contents_; }

  /// As `DigestMemo::content_of`.
  std::optional<Digest> content_of(const std::string& path, const FileStatus& status);

  void update(Tree files);

  /// What the job that ended so has changed since the update. Sends the contents that go with it.
  std::vector<TreeChange> send_changes(const Exit& exit, const StepSink& sink);

  /// For the replica's next step.
  void save();

 private:
  void load();
  [[nodiscard]] std::vector<std::string> dirty_paths_after(const Exit& exit) const;
  [[nodiscard]] std::string index_note_of(const TreeFile& index) const;
  void note_indexes(const std::vector<TreeChange>& changes) const;
  void overlook_refreshed_indexes(std::vector<TreeChange>& changes);

  const StepOrder& order_;
  BindMounts mounts_;
  std::string folder_;
  ContentFolder contents_;
  Descriptor root_;
  Tree tree_;
  bool has_hard_links_ = false;
  DigestMemo digests_;
};

}  // namespace assay
