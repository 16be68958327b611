// A node's side of a lane: a copy of the workspace, and what is remembered of it from one step to the next.
#pragma once

#include "orchestrator/fleet/node/graft.hpp"
#include "orchestrator/fleet/tree/contents.hpp"
#include "orchestrator/fleet/witness.hpp"

namespace assay {

class LaneCopy {
 public:
  /// Puts the copy at the workspace's own path, for this process and its children.
  LaneCopy(const std::string& node_folder, const StepOrder& order);

  ContentFolder& contents() { return contents_; }

  DigestMemo& digests() { return digests_; }

  void update(Tree files);

  /// What has changed since the update. Sends the contents that go with it.
  std::vector<TreeChange> send_changes(const StepSink& sink);

  /// For the lane's next step.
  void save();

 private:
  void load();
  void overlook_refreshed_indexes(Tree& scanned, std::vector<TreeChange>& changes) const;

  const StepOrder& order_;
  Grafts grafts_;
  std::string folder_;
  ContentFolder contents_;
  Descriptor root_;
  Tree tree_;
  DigestMemo digests_;
};

}  // namespace assay
