// `PATH` counts by what its searches found, so that a terminal, `npm run` and a git hook share their results.
#pragma once

#include <string>
#include <vector>

#include "cache/rules/evidence.hpp"

namespace assay {

struct SearchPath {
  std::vector<std::string> folders;  ///< Free of links, in order, each once.
  std::vector<std::string> links;    ///< Those that lead to them from a place that lasts only as long as a shell.
  bool is_absolute = true;           ///< If not, what it finds depends on the current folder.
};

struct Searches {
  std::vector<ProgramSearch> searches;
  bool text_counts = false;  ///< The job used `PATH` in a way that no search describes.
};

/// Takes the touches out of the evidence that the searches now stand for.
Searches extract_searches(Evidence& evidence, const SearchPath& path);

/// `found` is all that the name now leads to.
bool search_holds(const ProgramSearch& search, const std::vector<Fact>& found);

}  // namespace assay
