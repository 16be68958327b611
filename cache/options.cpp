#include "cache/options.hpp"

#include <cstdlib>

#include "stores/cache/cache_store.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"

namespace assay {

std::string cache_folder(const Workspace& workspace) {
  const char* chosen = std::getenv("ASSAY_CACHE_DIR");
  return real_path(chosen != nullptr && *chosen != '\0' ? chosen : join_path(workspace.root, workspace.cache.dir));
}

std::vector<std::string> own_folders(const Workspace& workspace, const CacheOptions& options) {
  std::vector<std::string> folders;
  for (const std::string& folder : {options.folder, normal_path(join_path(workspace.root, workspace.cache.dir))}) {
    // If the cache was pointed at the workspace or above it, only the store's own folder is ours.
    folders.push_back(is_within(folder, workspace.root) ? CacheStore::versioned(folder) : folder);
  }
  return folders;
}

}  // namespace assay
