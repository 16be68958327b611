// The declared key: all that is known about a job before it runs. One description feeds the key and explains a miss.
#pragma once

#include "cache/job_scope.hpp"

namespace assay {

struct DeclaredKey {
  KeyDescription description;
  Digest digest;
  Digest settings;  ///< The same, less the files and what its needs produced.
  Scan inputs;
  bool contains_root = false;  ///< The command or a variable spells out this workspace's path.

  /// In a dry run, a need that would execute, so that nobody knows what it will produce.
  std::optional<std::string> unknown_need;
};

/// The services that the job needs, directly or through other jobs of no command or services.
std::vector<JobIndex> services_of(const Plan& plan, JobIndex job);

/// Runs the job's tools. Throws `Refused` if one fails, or if a glob matches too much.
DeclaredKey make_key(const JobScope& scope);

}  // namespace assay
