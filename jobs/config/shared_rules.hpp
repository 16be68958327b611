// The lists of the top-level `cache`, which add to those of every cached job.
#pragma once

#include <vector>

#include "jobs/config/draft.hpp"

namespace assay {

/// Afterwards each job's rules read as if it had listed these itself, in front of its own.
void add_shared_cache_rules(const Value& section, std::vector<Draft>& drafts);

}  // namespace assay
