#include "orchestrator/cache/options.hpp"

#include <cstdlib>

#include "support/files.hpp"
#include "support/paths.hpp"

namespace assay {

std::string cache_folder(const Workspace& workspace) {
  const char* chosen = std::getenv("ASSAY_CACHE_DIR");
  return real_path(chosen != nullptr && *chosen != '\0' ? chosen : join_path(workspace.root, workspace.cache.dir));
}

}  // namespace assay
