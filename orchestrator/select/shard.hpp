// `--shard I/N`: splits a plan over runners that never talk to each other.
#pragma once

#include <string_view>

#include "jobs/plan.hpp"

namespace assay {

struct Shard {
  unsigned number = 1;  ///< From 1 to `count`.
  unsigned count = 1;
};

/// Throws a `UsageError`.
Shard parse_shard(std::string_view text);

/// Leaves out what the other shards run. The split depends on the plan alone, and never on recorded durations, which
/// differ between runners. For that reason it comes before `--since`.
void keep_shard(Plan& plan, Shard shard);

}  // namespace assay
