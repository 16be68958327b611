// A run as JSON. The command line and the server give the same objects.
#pragma once

#include <string_view>

#include "jobs/outcome.hpp"
#include "jobs/plan.hpp"
#include "support/json.hpp"

namespace assay {

Json problem_json(const Problem& problem);
Json job_json(std::string_view name, const JobResult& result);
Json run_json(const Plan& plan, const RunReport& report);

}  // namespace assay
