#include "cache/content_cache.hpp"

#include <map>

#include "cache/cached_job.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

/// The user's store or, failing that, one that lasts for this run.
class UsableStore {
 public:
  UsableStore(const Workspace& workspace, const CacheOptions& options, Warnings& warnings) {
    const CacheLimits limits{workspace.cache.max_size, workspace.cache.max_entries};
    try {
      store_ = std::make_unique<CacheStore>(options.folder, limits,
                                            options.read_only ? StoreAccess::read_only : StoreAccess::writable);
      return;
    } catch (const Error& error) {
      warnings.add(fmt::format("the cache in {} cannot be used, so this run is cold: {}", printable(options.folder),
                               error.what()));
    }

    try {
      store_ = std::make_unique<CacheStore>(private_folder_.emplace().path(), limits, StoreAccess::writable);
    } catch (const Error& error) {
      warnings.add(fmt::format("nothing of this run can be kept: {}", error.what()));
      store_ = std::make_unique<CacheStore>("/dev/null", limits, StoreAccess::read_only);
    }
  }

  CacheStore& get() { return *store_; }

 private:
  std::optional<TemporaryFolder> private_folder_;
  std::unique_ptr<CacheStore> store_;
};

}  // namespace

struct ContentCache::State {
  State(const Workspace& workspace, const Plan& plan, CacheOptions options, const Environment& caller)
      : usable(workspace, options, warnings),
        store(usable.get()),
        context(workspace, plan, std::move(options), caller, store, warnings),
        jobs(plan.jobs.size()),
        cached(plan.jobs.size()) {
    for (JobIndex index = 0; index < plan.jobs.size(); ++index) {
      const Job& job = plan.jobs[index];
      if (job.cache && !job.is_group()) {
        auto made = std::make_unique<CachedJob>(
            context, index, *job.cache,
            job.cache->observe ? observe_services_of(index) : std::vector<const ObservedService*>());
        cached[index] = made.get();
        jobs[index] = std::move(made);
      } else {
        jobs[index] = std::make_unique<UncachedJob>(context, index);
      }
    }
  }

  /// A job comes after all that it needs.
  std::vector<const ObservedService*> observe_services_of(JobIndex user) {
    std::vector<const ObservedService*> observed;
    for (const JobIndex index : services_of(context.plan, user)) {
      if (!services.contains(index)) {
        auto made = std::make_unique<ObservedService>(context, index);
        services[index] = made.get();
        jobs[index] = std::move(made);
      }
      observed.push_back(services[index]);
    }
    return observed;
  }

  void settle(CachedJob& job, JobResult& result, std::vector<EntryName>& used) {
    if (auto retracted = job.settle()) {
      result.cache = std::move(*retracted);
      Counters counters;
      counters.count(result.cache.refusal.value_or(Refusal::store_failed));
      store.note_counters(counters);
    }
    if (const auto& head = job.head()) {
      used.push_back({head->job, head->id});
    }
  }

  Warnings warnings;
  UsableStore usable;
  CacheStore& store;
  CacheContext context;
  std::vector<std::unique_ptr<JobCache>> jobs;
  std::vector<CachedJob*> cached;  ///< Null for a job that always runs.
  std::map<JobIndex, const ObservedService*> services;
};

ContentCache::ContentCache(const Workspace& workspace, const Plan& plan, CacheOptions options,
                           const Environment& caller)
    : state_(std::make_unique<State>(workspace, plan, std::move(options), caller)) {}

ContentCache::~ContentCache() = default;

JobCache& ContentCache::of(JobIndex job) {
  return *state_->jobs[job];
}

ContentCache::Explanation ContentCache::explain(JobIndex index, Effort effort) {
  CachedJob* job = state_->cached[index];
  if (job == nullptr) {
    return {};
  }

  const Lookup found = job->look_up(effort);
  Explanation explanation{.report = found.report, .differences = job->differences()};
  if (found.hit) {
    job->restore();
  } else {
    explanation.last_refusal = job->last_refusal();
  }
  if (explanation.differences.empty() && !explanation.report.reason.empty()) {
    explanation.differences = {explanation.report.reason};
  }
  return explanation;
}

std::string ContentCache::new_log_path() {
  return state_->store.blobs().new_log_path();
}

void ContentCache::cancel() {
  state_->context.cancelled = true;
}

std::vector<Notice> ContentCache::take_notices() {
  if (const std::string trouble = state_->context.git.trouble(); !trouble.empty()) {
    state_->warnings.add("git cannot read this repository, so every file counts as tracked and less is cached: " +
                         trouble);
  }
  return state_->warnings.take();
}

void ContentCache::finish(RunReport& report) {
  CacheStore& store = state_->store;
  report.hints = state_->context.conflicts.missing_needs();
  std::ranges::move(state_->context.variables.hints(), std::back_inserter(report.hints));

  try {
    std::vector<EntryName> used;
    for (JobIndex index = 0; index < state_->jobs.size(); ++index) {
      if (state_->cached[index] != nullptr) {
        state_->settle(*state_->cached[index], report.results[index], used);
      }
    }

    store.note_used(state_->context.plan.root, used);
    store.flush();
  } catch (const Error& error) {
    state_->warnings.add(fmt::format("the cache could not be updated: {}", error.what()));
  }

  if (store.index().take_damage()) {
    state_->warnings.add(
        fmt::format("the cache's index in {} was damaged, and some results may be lost", printable(store.folder())));
  }
}

CacheStore& ContentCache::store() {
  return state_->store;
}

}  // namespace assay
