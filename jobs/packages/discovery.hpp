// Finds a monorepo's packages, and which depends on which.
#pragma once

#include <vector>

#include "jobs/packages/manifests.hpp"
#include "jobs/workspace.hpp"

namespace assay {

/// The list of folder globs in pnpm-workspace.yaml or the root's package.json. Absent if neither has one.
Value workspace_globs(Manifests& manifests);

/// The packages that those globs name, in the order of their folders.
std::vector<Package> workspace_packages(Manifests& manifests);

/// The packages that a configuration's `packages` section describes.
std::vector<Package> read_packages(const Value& section, Manifests& manifests);

/// The position of the package that the key or text of `mention` names. An unknown name is a mistake.
std::optional<std::size_t> find_package(const std::vector<Package>& packages, std::string_view name,
                                        const Value& mention);

}  // namespace assay
