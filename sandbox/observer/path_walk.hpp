// Follows a path as the kernel will, part by part, and consults each folder and link on the way.
#pragma once

#include <fcntl.h>

#include <string_view>

#include "sandbox/observer/calls.hpp"
#include "sandbox/observer/path_tree.hpp"

namespace assay {

struct PathRequest {
  pid_t thread = 0;       ///< Zero before the job has started. A path through /proc then ends at `/`.
  int folder = AT_FDCWD;  ///< The thread's descriptor from which a relative path starts. An empty one is that itself.
  std::string_view path;
  FollowLink follow = FollowLink::yes;

  /// The call would create it.
  bool creating = false;

  /// `folder` stands for `/`, as with RESOLVE_IN_ROOT.
  bool confined = false;
};

/// The path's end, not yet consulted. Null if the call cannot get there, or if it is no file: a pipe, or part of /proc.
PathNode* walk_path(PathTree& tree, const PathRequest& request);

}  // namespace assay
