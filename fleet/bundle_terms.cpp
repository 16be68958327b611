#include "fleet/bundle_terms.hpp"

#include <cstdlib>

#include "cache/options.hpp"
#include "support/paths.hpp"

namespace assay {

BundleTerms bundle_terms(const Workspace& workspace) {
  // A CI system gives a secret that it withholds as the empty text. That must not switch the check off unnoticed.
  const char* key = std::getenv("ASSAY_CACHE_KEY");
  if (key != nullptr && *key == '\0') {
    throw UsageError("ASSAY_CACHE_KEY is set, but empty; give it the key, or unset it to do without signatures");
  }

  const std::string folder = cache_folder(workspace);
  return {.key = key != nullptr ? std::optional<std::string>(key) : std::nullopt,
          .cache_in_workspace = std::string(path_below(workspace.root, folder).value_or(""))};
}

}  // namespace assay
