#include "cache/content_cache.hpp"

#include <set>

#include "cache/cached_job.hpp"
#include "stores/cache/claims.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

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

std::string duration_memo_name(const Job& job) {
  return "duration " + job.name;
}

}  // namespace

struct ContentCache::State {
  State(const Workspace& workspace, const Plan& planned, CacheOptions options, const Environment& caller)
      : plan(planned),
        usable(workspace, options, warnings),
        store(usable.get()),
        context(workspace, plan, std::move(options), caller, store) {
    for (JobIndex index = 0; index < plan.jobs.size(); ++index) {
      const Job& job = plan.jobs[index];
      jobs.push_back(job.cache && !job.is_group() ? std::make_unique<CachedJob>(context, index, *job.cache) : nullptr);
    }
  }

  Lookup look_up(JobIndex index, Effort effort) {
    CachedJob* job = jobs[index].get();
    if (job == nullptr) {
      return {};
    }

    std::unique_lock pretending(context.one_at_a_time, std::defer_lock);
    if (context.options.read_only) {
      pretending.lock();
    }

    try {
      Lookup found = job->look_up(effort);
      for (const std::string& glob : job->unmatched_inputs()) {
        warnings.add(fmt::format("{}: the input {} names no file", printable(plan.jobs[index].name), printable(glob)));
      }
      return found;
    } catch (const Error& error) {
      return {
          .report = {.status = CacheStatus::miss, .reason = fmt::format("it could not be restored: {}", error.what())}};
    }
  }

  void count(const CacheReport& report) {
    Counters counters{.misses = report.status == CacheStatus::miss ? 1U : 0U};
    if (report.refusal) {
      counters.count(*report.refusal);
    }
    store.note_counters(counters);
  }

  /// Two jobs can be found to have written one file only when the second has ended.
  void settle(JobIndex index, JobResult& result, std::vector<EntryName>& used) {
    if (auto retracted = jobs[index]->retract_if_spoiled()) {
      result.cache = std::move(*retracted);
      count({.refusal = result.cache.refusal});
    }
    if (const auto& head = jobs[index]->head()) {
      used.push_back({head->job, head->id});
    }
  }

  const Plan& plan;
  Warnings warnings;
  UsableStore usable;
  CacheStore& store;
  CacheContext context;
  Claims claims{plan.root};
  std::vector<std::unique_ptr<CachedJob>> jobs;  ///< Null for a job that always runs.
};

ContentCache::ContentCache(const Workspace& workspace, const Plan& plan, CacheOptions options,
                           const Environment& caller)
    : state_(std::make_unique<State>(workspace, plan, std::move(options), caller)) {}

ContentCache::~ContentCache() = default;

std::optional<Duration> ContentCache::estimate(JobIndex job) {
  return state_->store.memo<Duration>(duration_memo_name(state_->plan.jobs[job]));
}

bool ContentCache::may_restore(JobIndex job) {
  try {
    return state_->jobs[job] && state_->context.options.use == CacheUse::normal &&
           !state_->store.heads(state_->plan.jobs[job].name).empty();
  } catch (const Error&) {
    return true;  // The look-up meets the same fault, and reports it.
  }
}

bool ContentCache::claim(JobIndex job) {
  if (!state_->jobs[job] || state_->context.options.read_only || state_->claims.take(state_->plan.jobs[job].name)) {
    return true;
  }

  state_->context.forget_disk();  // The other run is changing it.
  return false;
}

void ContentCache::release(JobIndex job) {
  if (!state_->jobs[job]) {
    return;
  }

  state_->jobs[job]->rest();
  state_->claims.release(state_->plan.jobs[job].name);
}

Lookup ContentCache::look_up(JobIndex job) {
  return state_->look_up(job, Effort::first_differences);
}

ContentCache::Explanation ContentCache::explain(JobIndex job) {
  Explanation explanation{.report = state_->look_up(job, Effort::all_differences).report};
  if (state_->jobs[job]) {
    explanation.differences = state_->jobs[job]->differences();
  }
  if (explanation.differences.empty() && !explanation.report.reason.empty()) {
    explanation.differences = {explanation.report.reason};
  }
  return explanation;
}

bool ContentCache::prepare(JobIndex job) {
  return state_->jobs[job] && state_->jobs[job]->prepare();
}

void ContentCache::needs_tracing(JobIndex job, const std::string& gap) {
  state_->jobs[job]->needs_tracing(gap);
}

std::string ContentCache::new_log_path() {
  return state_->store.blobs().new_log_path();
}

CacheReport ContentCache::record(JobIndex job, Execution execution) {
  const Job& definition = state_->plan.jobs[job];
  const JobResult& result = execution.result;
  CacheStore& store = state_->store;
  state_->context.forget_disk();

  std::optional<StoredLog> log;
  if (execution.log) {
    log = BlobStore::adopt(std::move(*execution.log));
  }

  // A log that could never fit must not push everything else out.
  const bool log_fits = log && (!log->blob || log->blob->size <= store.limits().max_size);
  store.note_latest(state_->plan.root, definition.name,
                    {result.state, result.exit_code, result.duration, false, log_fits ? *log : StoredLog()});
  if (result.state == JobState::passed) {
    store.note_memo(duration_memo_name(definition), encode(result.duration));
  }

  const CacheReport report = state_->jobs[job] ? state_->jobs[job]->record(execution, log) : result.cache;
  state_->count(report);
  if (log && log->blob && !log_fits) {
    store.blobs().remove(log->blob->id);
  }
  return report;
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
  report.hints = state_->context.neighbours.missing_needs();

  try {
    std::vector<EntryName> used;
    for (JobIndex index = 0; index < state_->jobs.size(); ++index) {
      if (state_->jobs[index]) {
        state_->settle(index, report.results[index], used);
      }
    }

    store.note_used(state_->plan.root, used);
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
