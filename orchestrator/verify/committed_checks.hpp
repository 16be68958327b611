// What a verification runs, as the configuration in the checkout has it.
#pragma once

#include <string>

#include "jobs/plan.hpp"
#include "jobs/workspace.hpp"
#include "sandbox/checkout/checkout.hpp"
#include "support/digest.hpp"

namespace assay {

struct CommittedChecks {
  Profile profile;  ///< Less its checks, which are the plan's jobs.
  Plan plan;
  Digest config;  ///< Covers the configuration's path and content, and the profile's name.
};

/// From the nearest configuration at or above `prefix`. Without a profile's name, the checks are the default jobs.
/// Throws `UsageError` if there is nothing to run.
CommittedChecks load_committed_checks(const Checkout& checkout, const std::string& prefix, const std::string& profile);

}  // namespace assay
