// A job that reuses built files by comparing times depends on the order of those times: make passes over a broken
// source that is older than its object, and fails after a `touch`.
//
// Such a job gives itself away by taking the status of a built file in a process that never opens it. Or, as cargo
// does, by reading its notes of an earlier build and leaving a source unopened.
#pragma once

#include <functional>

#include "cache/rules/evidence.hpp"

namespace assay {

/// Two trees have the same digest if each derived file is older, newer or as old as the same other files in both.
/// Missing files take no part.
Digest time_order_of(const std::vector<TimedFile>& files, const std::function<FileStatus(std::size_t)>& status_at);

/// The touches whose times a build tool may have compared. The rule below needs to know who made each, and its
/// standing.
std::vector<std::size_t> compared_by_time(const Evidence& evidence);

/// Empty unless the job reused built files that are inputs of its result: given ones or, if `is_exact`, its own.
TimeOrder find_time_order(const Evidence& evidence, bool is_exact);

}  // namespace assay
