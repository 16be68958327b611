// What the cached jobs of one run share. Every part is safe on any thread.
#pragma once

#include <map>
#include <mutex>

#include "cache/disk/disk.hpp"
#include "cache/look_up/recent.hpp"
#include "cache/options.hpp"
#include "cache/record/neighbours.hpp"
#include "jobs/events.hpp"
#include "jobs/workspace.hpp"
#include "sandbox/work_tree.hpp"
#include "support/platform.hpp"

namespace assay {

/// In a dry run, what the restores so far would have put on the disk.
using Pretence = std::map<std::string, FileState, std::less<>>;

struct CacheContext {
  CacheContext(const Workspace& whole, const Plan& planned, CacheOptions chosen, const Environment& variables,
               CacheStore& opened)
      : workspace(whole),
        plan(planned),
        options(std::move(chosen)),
        caller(variables),
        store(opened),
        places(plan.root, own_folders(workspace, options), caller),
        disk(places, store),
        git(plan.root),
        neighbours(workspace, plan),
        products(plan.jobs.size()) {}

  const Workspace& workspace;
  const Plan& plan;
  const CacheOptions options;
  const Environment& caller;
  CacheStore& store;
  const unsigned umask = process_umask();

  Places places;
  Disk disk;
  WorkTree git;
  Neighbours neighbours;

  Recent<bool> section_verdicts;
  Recent<Digest> tool_outputs;

  /// A digest of each job's outputs, set before its dependents start. Absent for a job that a dry run would execute.
  std::vector<std::optional<Digest>> products;

  /// Only a dry run has one, and holds `one_at_a_time` for each look-up.
  Pretence pretence;
  std::mutex one_at_a_time;

  /// Whatever is remembered of the disk is void once a job has run.
  void forget_disk() {
    section_verdicts.forget();
    tool_outputs.forget();
  }
};

}  // namespace assay
