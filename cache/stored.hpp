// A workspace's cache, for commands that run no job.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "jobs/workspace.hpp"
#include "stores/cache/cache_store.hpp"

namespace assay {

std::unique_ptr<CacheStore> open_store(const Workspace& workspace, StoreAccess access);

/// The paths from the root that the job's recent results were seen to depend on. A listed folder ends in `/`, and the
/// root itself is "/". A path that was missing may since have become a folder.
std::vector<std::string> observed_inputs(CacheStore& store, const Job& job);

/// False only if the job has recent results, and none of them depends on this portable path.
bool may_depend_on(CacheStore& store, const Job& job, std::string_view path);

/// The paths from the root that the job's recent results left.
std::vector<std::string> recorded_outputs(CacheStore& store, const Job& job);

}  // namespace assay
