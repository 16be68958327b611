// What Assay knows of package managers: which files say what they download, and how to point them at a store.
#pragma once

#include <string>
#include <vector>

#include "jobs/job.hpp"
#include "sandbox/checkout/checkout.hpp"
#include "support/digest.hpp"

namespace assay {

/// Covers the paths and object IDs of the manifests, lockfiles, settings, packed packages and gitlinks in a tree.
Digest dependency_fingerprint(const std::vector<TreeEntry>& entries);

/// Throws `UsageError` if one of those is a link, whose ID says nothing of what it leads to.
void refuse_linked_dependency_inputs(const std::vector<TreeEntry>& entries);

/// Makes a folder in `store` for each manager that the tree uses, and returns the variables that name them.
Environment point_managers_at(const std::string& store, const std::vector<TreeEntry>& entries);

/// Removes what managers have installed, built or logged there. Never throws.
void keep_only_downloads(const std::string& store);

}  // namespace assay
