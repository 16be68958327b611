// Reads the keys of one job.
#pragma once

#include <string>
#include <vector>

#include "jobs/config/draft.hpp"
#include "jobs/packages/manifests.hpp"

namespace assay {

/// Checks a key that is to name a job.
void check_job_name(const Value& entry);

/// Which of `run`, `argv` and `script` the job has. An override's command replaces the template's.
Value command_of(const Definition& definition);

/// Fills in all but `needs`. Paths start at `folder`. A package's job with no command runs the script of its name.
void read_job(Draft& draft, const std::string& folder, Manifests& manifests);

/// Whether it has no keys but those of a group.
bool is_plain_group(const Definition& definition);

/// The jobs or checks of a map.
std::vector<Draft> read_jobs(const Value& jobs, Keys keys, Manifests& manifests);

}  // namespace assay
