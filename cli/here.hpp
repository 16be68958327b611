// The workspace that the user stands in.
#pragma once

#include "jobs/selection.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"

namespace assay {

inline Workspace workspace_here() {
  return load_workspace(find_workspace_root(current_folder()));
}

inline Selection selection_here(const Workspace& workspace, std::vector<std::string> names, Arguments extra = {}) {
  const std::string folder = current_folder();
  return {std::move(names), std::string(path_below(workspace.root, folder).value_or("")), std::move(extra)};
}

}  // namespace assay
