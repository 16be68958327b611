// The jobs of one run.
#pragma once

#include <string>
#include <vector>

#include "jobs/job.hpp"

namespace assay {

/// Why a job is in a plan.
enum class Role : std::uint8_t {
  requested,  ///< The user named it, or it is a default.
  needed,     ///< Something that runs needs it.
  left_out,   ///< `--since` or `--shard` dropped it. It is reported as not selected, and nothing that runs needs it.
};

struct Plan {
  std::string root;  ///< Absolute and free of links.
  std::vector<Job> jobs;
  std::vector<Role> roles;  ///< One for each job.
};

}  // namespace assay
