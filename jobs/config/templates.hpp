// Gives every package a job for each template under `packages.jobs`.
#pragma once

#include <vector>

#include "jobs/config/draft.hpp"
#include "jobs/packages/manifests.hpp"
#include "jobs/workspace.hpp"

namespace assay {

/// Adds to the root's `drafts` one for each package and name, which is absent where the package lacks the script.
void apply_templates(const Value& templates, const std::vector<Package>& packages, Manifests& manifests,
                     std::vector<Draft>& drafts);

}  // namespace assay
