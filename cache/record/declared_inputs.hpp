// Whether the files that a job's `inputs` matched stood still while it ran.
#pragma once

#include "cache/job_scope.hpp"
#include "cache/rules/evidence.hpp"

namespace assay {

/// Throws `Refused` if not. Statuses are compared as well as content, so that an edit counts even if it was undone.
void confirm_declared_inputs(const JobScope& scope, const Scan& before, const Evidence& evidence);

}  // namespace assay
