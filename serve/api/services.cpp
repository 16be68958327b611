#include "serve/api/services.hpp"

#include "cache/options.hpp"
#include "report/history_sink.hpp"
#include "stores/cache/cache_store.hpp"

namespace assay {

ApiServices::ApiServices(const std::string& assay, const std::string& workspace_root)
    : root(workspace_root), recent_runs(workspace_root), launcher(assay, workspace_root) {
  workspace();
}

Workspace ApiServices::workspace() {
  Workspace loaded = load_workspace(root);
  recent_runs.use_folder(history_folder(CacheStore::versioned(cache_folder(loaded))));
  return loaded;
}

}  // namespace assay
