// The inputs of the run that a job's own files come from, beside what the run that built on them met.
#pragma once

#include "cache/look_up/section_check.hpp"
#include "cache/rules/inputs.hpp"

namespace assay {

struct Inheritance {
  EarlierResult earlier;
  Inputs inputs;  ///< Those that still hold, and that this run did not meet.
  std::vector<ProgramSearch> searches;
};

/// `entry` is where the basis is stored, if it still is. `view` has the footprint that this run leaves.
Inheritance check_earlier_result(const JobView& view, const Evidence& evidence, const Footprint& found,
                                 const std::optional<Entry>& entry, const Digest& settings);

}  // namespace assay
