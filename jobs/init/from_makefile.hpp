// Proposes jobs for the usual targets of a Makefile.
#pragma once

#include <string>
#include <vector>

#include "jobs/init/proposal.hpp"

namespace assay {

/// A target whose recipes act on something, or serve, gets none.
std::vector<ProposedJob> make_jobs(const std::string& makefile);

}  // namespace assay
