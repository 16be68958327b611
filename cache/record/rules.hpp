// What counts: how the paths that a job touched become its inputs, its outputs, or a reason not to store it.
// The manual's page on the guarantee states these rules. Each function throws `Refused` for such a reason.
#pragma once

#include "cache/look_up/key.hpp"
#include "cache/outputs/ownership.hpp"
#include "cache/record/manifest_draft.hpp"
#include "cache/record/trace.hpp"

namespace assay {

/// A path that the job changed, and what that makes it.
struct Change {
  enum class Role : std::uint8_t {
    output,
    scratch,    ///< Ignored by git, and outside the declared outputs.
    rewritten,  ///< It holds what it held before, which makes it an input.
  };

  Touch* touch = nullptr;
  Role role = Role::output;
  bool is_ignored = false;
};

/// Comes first, as it takes touches out of the trace.
void discount_git_crawl(const Subject& subject, Trace& trace, const StoredLog& log);

/// The changes outside the declared outputs.
std::vector<Change> judge_changes(const Subject& subject, Trace& trace, Ownership& ownership);

/// What the job read, ran, probed or passed through, and did not change. Says whether any of it names the root.
bool add_inputs(const Subject& subject, Trace& trace, const Scan& declared, ManifestDraft& draft);

/// What the job found at the paths that it changed, where that could steer it. The outputs have been read by now.
bool add_earlier_states(const Subject& subject, Trace& trace, const std::vector<Change>& changes, ManifestDraft& draft);

void add_listings(const Subject& subject, Trace& trace, const std::vector<Change>& changes, ManifestDraft& draft);

TimeOrder find_time_order(const Subject& subject, Trace& trace, Ownership& ownership);

/// For an input that somebody else changed while the job ran.
[[noreturn]] void refuse_moved_input(const std::string& shown);

}  // namespace assay
