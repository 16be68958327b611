// What a result depends on: every read, program, failed probe, listing and link on the way. A file that was only looked
// at depends on its content.
#pragma once

#include <vector>

#include "cache/rules/inheritance.hpp"

namespace assay {

/// `stamp` is that of the path now, if it is known to be in a state that the item accepts.
template <typename Item>
struct Stamped {
  Item item;
  Stamp stamp = no_stamp;
  const Touch* touch = nullptr;  ///< Null if it is inherited.
};

struct Inputs {
  std::vector<Stamped<Fact>> facts;
  std::vector<Stamped<Listing>> listings;
  std::vector<Litter> litter;
};

/// Whether the path is among the result's outputs.
bool is_in_result(const Judgement& judgement, Lineage lineage);

/// Throws `Refused` if one of them moved while the job ran, or could not be seen.
Inputs find_inputs(const Evidence& evidence, const Roles& roles, Lineage lineage);

/// For an input that somebody else changed while the job ran.
[[noreturn]] void refuse_moved_input(const std::string& shown);

}  // namespace assay
