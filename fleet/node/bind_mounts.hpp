// Shows a folder at another path, to this process and its children alone.
//
// A job must find the workspace at the path that it has on the submitting machine: build folders, virtual environments
// and source maps are full of that path. This also keeps a job off the real workspace where the node can see it.
#pragma once

#include <string>
#include <vector>

#include "support/descriptor.hpp"

namespace assay {

class BindMounts {
 public:
  /// Enters a mount namespace, and a user namespace if that is what it takes. There must be no second thread yet.
  explicit BindMounts(std::string node_folder);

  /// `path` need not exist, nor need we be allowed to create it.
  void show(const std::string& folder, const std::string& path);

 private:
  void make_mount_point(const std::string& path);
  void cover(const std::string& folder) const;

  std::string node_folder_;
  std::vector<Descriptor> mount_points_;  ///< Locked, since removing one elsewhere would undo our mount.
};

/// Removes the empty folders that were made to be mounted on, unless another run is using them.
void remove_mount_points(const std::string& node_folder);

}  // namespace assay
