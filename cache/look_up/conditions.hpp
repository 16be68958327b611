// Whether what a run depended on besides files at known places is still so.
#pragma once

#include "cache/job_scope.hpp"
#include "cache/rules/differences.hpp"

namespace assay {

Differences check_conditions(const JobScope& scope, const Conditions& conditions);

Differences check_searches(const JobScope& scope, const std::vector<ProgramSearch>& searches);

/// For `Conditions::path_text`.
Digest search_path_digest(const JobScope& scope);

}  // namespace assay
