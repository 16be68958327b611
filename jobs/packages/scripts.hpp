// Runs a script of a package.json as its package manager would, without starting that manager.
#pragma once

#include <string>
#include <vector>

#include "jobs/job.hpp"
#include "jobs/packages/manifests.hpp"

namespace assay {

/// Gives `job` the command and the variables of a script in its folder. False if there is no such script.
bool use_script(Job& job, const std::string& name, Manifests& manifests);

/// For a script that runs among other programs than this machine's: it gets their names in place of their paths.
void forget_local_programs(Job& job);

std::vector<std::string> script_names(const Value& manifest);

}  // namespace assay
