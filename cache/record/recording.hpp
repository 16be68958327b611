// Turns a passing execution into an entry.
#pragma once

#include "cache/look_up/key.hpp"
#include "cache/record/trace.hpp"
#include "cache/result_cache.hpp"

namespace assay {

/// What was known when the job started.
struct Outset {
  DeclaredKey key;
  std::vector<Seen> bystanders;  ///< What could not be emptied out of the declared outputs.
};

/// Writes the blobs, and gives the entry to commit. `trace` is null for `observe: false`. Throws `Refused`.
NewEntry make_entry(const Subject& subject, const Outset& outset, const Execution& execution, const StoredLog& log,
                    Trace* trace);

}  // namespace assay
