// Turns an observation into evidence: drops what never counts, and looks at each path again now that the job has ended.
#pragma once

#include "cache/footprint/footprint.hpp"
#include "cache/job_scope.hpp"
#include "cache/rules/evidence.hpp"

namespace assay {

/// Reads what the job changed, and says who made it. `found` is the footprint as the job found it.
Evidence gather_evidence(const JobScope& scope, std::vector<Access> accesses, const Footprint& found);

/// Takes out what a crawl only came across.
void discount_crawl_of(const JobScope& scope, Evidence& evidence, const std::optional<StoredLog>& log);

/// Reads the rest. One that has changed meanwhile is marked as unstable.
void read_inputs(const JobScope& scope, Evidence& evidence, const Scan& declared);

/// Adds what two scans of the declared outputs show, for a job whose writes may have gone unseen.
void add_unseen_changes(std::vector<Access>& accesses, const JobScope& scope, const Scan& before,
                        const Footprint& found);

/// Shows the log's bytes to `tap`.
void read_log(const BlobStore& blobs, const StoredLog& log, const Tap& tap);

}  // namespace assay
