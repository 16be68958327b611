// Whether what a stored run depended on is still so.
#pragma once

#include "cache/footprint/footprint.hpp"
#include "cache/job_scope.hpp"
#include "cache/rules/differences.hpp"

namespace assay {

/// Empty if the entry's manifest holds.
Differences check_manifest(const JobScope& scope, const Footprint& footprint, const Entry& entry, Effort effort);

}  // namespace assay
