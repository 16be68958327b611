// The terms on which a workspace's bundles are written and read.
#pragma once

#include "jobs/workspace.hpp"
#include "stores/bundle/format.hpp"

namespace assay {

/// The key is `ASSAY_CACHE_KEY`. Throws `UsageError` if that is set and empty.
BundleTerms bundle_terms(const Workspace& workspace);

}  // namespace assay
