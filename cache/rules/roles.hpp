// Who made a file decides what it is to a result. The manual's page on the guarantee gives an example for each rule.
#pragma once

#include <optional>
#include <vector>

#include "cache/refused.hpp"
#include "cache/rules/evidence.hpp"
#include "stores/cache/entry.hpp"

namespace assay {

enum class FileRole : std::uint8_t {
  nothing,
  input,    ///< It must be as it is now, which is how the job found or left it.
  deleted,  ///< The job deleted a given file unread. A restore does not, so it must be missing.
  litter,   ///< Left in the temporary folder.
  output,   ///< Written by this run.
  kept,     ///< An own file of an earlier run. It is an output if this run built on it.
};

struct Judgement {
  FileRole role = FileRole::nothing;
  OutputTraits traits;                ///< For an output, written or kept.
  bool earlier_state_counts = false;  ///< What the job found there is an input.
  bool kept_odd_mode = false;         ///< From the file that was there.

  bool operator==(const Judgement&) const = default;
};

struct Roles {
  std::vector<Judgement> of_touches;

  /// Why a restore would not repeat what the job did. The roles still say what it made.
  std::optional<Refused> refusal;

  /// It updated a file that it does not own, which may be notes that vouch for its outputs.
  bool has_foreign_notes = false;
};

/// A built file that the job does not own, and that it read and wrote, or read and once made.
bool may_be_foreign_note(const Touch& touch);

Roles judge_roles(const Evidence& evidence);

}  // namespace assay
