// Before a real run with declared outputs, all of the job's own files go, or none: an emptied `dist` beside a surviving
// `tsconfig.tsbuildinfo` gives a green, incomplete build.
#pragma once

#include "cache/footprint/footprint.hpp"
#include "cache/job_scope.hpp"

namespace assay {

/// Whether the declared outputs are most of these files. If not, the rest is a build folder that is worth keeping.
bool lies_mostly_in_outputs(const JobScope& scope, const std::vector<MadeFile>& files);

/// Whether the user has removed one of its top folders, and so expects a clean build.
bool was_partly_cleaned(const Footprint& footprint);

/// Whether a program or an installed file has changed since the own files were made with it. Incremental tools seldom
/// notice that. `earlier` is where the footprint's basis is stored.
bool was_built_with_other_tools(const JobScope& scope, const Footprint& footprint, const std::optional<Entry>& earlier);

/// Removes all own files, unless something that would survive may vouch for them. The footprint follows.
void empty_if_safe(const JobScope& scope, Footprint& footprint);

}  // namespace assay
