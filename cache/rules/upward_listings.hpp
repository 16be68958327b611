// esbuild looks for its settings by listing every folder above the workspace. If those listings counted, no result
// would survive a new neighbour or hit at another path. The table of tools says which names it looks for there.
#pragma once

#include <string_view>
#include <vector>

#include "sandbox/observation.hpp"

namespace assay {

/// If such a program ran, and every folder above `root` was listed, puts a probe for each name in the listings' place.
void replace_upward_listings(std::string_view root, std::vector<Access>& accesses);

}  // namespace assay
