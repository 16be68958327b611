// What the cached jobs of one run share. Every part is safe on any thread.
#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "cache/disk/disk.hpp"
#include "cache/footprint/makers.hpp"
#include "cache/look_up/program_finder.hpp"
#include "cache/options.hpp"
#include "cache/record/job_conflicts.hpp"
#include "cache/variables.hpp"
#include "jobs/events.hpp"
#include "jobs/workspace.hpp"
#include "sandbox/work_tree.hpp"
#include "stores/cache/claims.hpp"
#include "support/platform.hpp"

namespace assay {

/// In a dry run, what the restores so far would have put on the disk.
using DryRunOverlay = std::map<std::string, FileState, std::less<>>;

/// Says each thing once, however many jobs meet it.
class Warnings {
 public:
  void add(const std::string& text) {
    const std::scoped_lock lock(mutex_);
    if (said_.insert(text).second) {
      unread_.push_back({Severity::warning, text});
    }
  }

  std::vector<Notice> take() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(unread_, {});
  }

 private:
  std::mutex mutex_;
  std::set<std::string> said_;
  std::vector<Notice> unread_;
};

struct CacheContext {
  CacheContext(const Workspace& whole, const Plan& planned, CacheOptions chosen, const Environment& given,
               CacheStore& opened, Warnings& told)
      : workspace(whole), plan(planned), options(std::move(chosen)), caller(given), store(opened), warnings(told) {}

  const Workspace& workspace;
  const Plan& plan;
  const CacheOptions options;
  const Environment& caller;
  CacheStore& store;
  Warnings& warnings;
  const unsigned umask = process_umask();
  const Descriptor root = Descriptor::open(plan.root, O_PATH | O_DIRECTORY);
  std::atomic<bool> cancelled = false;

  Claims claims{plan.root};
  Places places{plan.root, own_folders(workspace, options), caller};
  WorkTree git{plan.root};
  Makers makers{workspace, plan, store};
  JobConflicts conflicts{workspace, plan, makers};
  NamedVariables variables{caller};

  Recent<bool> section_verdicts;
  Recent<Digest> tool_outputs;
  ProgramFinder programs{places};

  /// A digest of each job's outputs, set before its dependents start. Absent for a job that a dry run would execute.
  std::vector<std::optional<Digest>> products{plan.jobs.size()};

  /// Only a dry run has one, and holds `one_at_a_time` for each step.
  DryRunOverlay overlay;
  std::mutex one_at_a_time;

  /// Whatever is remembered of the disk is void once a job has run.
  void forget_disk() {
    section_verdicts.forget();
    tool_outputs.forget();
    programs.forget();
  }
};

}  // namespace assay
