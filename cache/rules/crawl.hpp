// Test runners and linters find their files by crawling the whole workspace. What a crawl only comes across in `.git`,
// or among a sibling's files, does not count: without `needs` either order is a legal run.
#pragma once

#include <set>
#include <string>

#include "cache/rules/evidence.hpp"

namespace assay {

using PathSet = std::set<std::string, std::less<>>;

/// Whether the job did more than come across it.
bool is_deliberate(const Touch& touch);

/// The names whose presence in the log or an output would make them count. `siblings` holds absolute paths.
PathSet names_to_look_for(const Evidence& evidence, const PathSet& siblings);

/// Takes the touches and the listed names out that do not count. `mentioned` is those of the names that were found.
void discount_crawl(Evidence& evidence, const PathSet& siblings, const PathSet& mentioned);

}  // namespace assay
