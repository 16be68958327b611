// Turns drafts into jobs: resolves the names in `needs`, finds cycles, and puts each job after its needs.
#pragma once

#include <vector>

#include "jobs/config/draft.hpp"
#include "jobs/job_names.hpp"
#include "jobs/workspace.hpp"

namespace assay {

/// Jobs keep the file's order as far as their needs allow.
std::vector<Job> link_jobs(std::vector<Draft> drafts, const std::vector<Package>& packages);

/// Notes that `name` means no job.
void reject_job_name(const Value& name, const JobNames& names);

}  // namespace assay
