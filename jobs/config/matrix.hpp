// Turns a job with a `matrix` into one job for each combination of its values.
#pragma once

#include <vector>

#include "jobs/config/draft.hpp"

namespace assay {

/// Each combination stands where its job stood, and is named like `test[DB=pg,PYTHON=3.12]`.
std::vector<Draft> expand_matrices(std::vector<Draft> drafts);

}  // namespace assay
