// What can only be settled once every script has its job.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "jobs/init/proposal.hpp"
#include "jobs/workspace.hpp"

namespace assay {

/// Returns the names that it dropped.
std::set<std::string> drop_unknown_needs(Proposal& proposal, const std::vector<Package>& packages);

/// A bare `assay run` must be harmless, so a name is no default if it serves or acts on something in any package.
void choose_defaults(Proposal& proposal);

}  // namespace assay
