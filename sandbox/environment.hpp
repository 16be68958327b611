// Which variables a job gets.
#pragma once

#include <string>
#include <vector>

#include "jobs/job.hpp"

namespace assay {

/// Ours, less what no job may get: the variables by which git points a hook at its repository, and Assay's secrets.
Environment caller_environment();

/// The short base that every job gets, and whatever else of `caller` matches one of the `patterns`.
Environment base_environment(const Environment& caller, const std::vector<std::string>& patterns = {});

/// `given` with the job's own variables on top, its `PWD`, and each `node_modules/.bin` from its folder up to the root
/// at the front of `PATH`.
Environment with_job_variables(Environment given, const Job& job, const std::string& root);

/// What the job gets under `assay run`, before those that its command and sources name.
Environment run_environment(const Environment& caller, const Job& job, const std::string& root);

/// The part of that which a cached job's key covers. Paths that Assay itself adds are spelled from the root, so that
/// every checkout has the same.
Environment keyed_environment(const Environment& caller, const Job& job, const std::string& root);

/// Whether a cached job gets the caller's variable only if its command or a source names it.
bool is_left_to_naming(const std::string& name, const Environment& caller, const Job& job);

/// Whether a pattern matches the name, and none that starts with `!` does.
bool is_matched_in(const std::vector<std::string>& patterns, std::string_view name);

}  // namespace assay
