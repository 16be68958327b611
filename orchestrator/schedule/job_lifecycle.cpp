// A job's steps, in order: needs, look-up, and then either a replay or a slot, an execution and a record.

#include <algorithm>

#include "orchestrator/schedule/run.hpp"
#include "support/diagnostics.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

/// A look-up that takes longer, such as a large restore, no longer keeps a slot free for its job.
constexpr Duration longest_expectation = std::chrono::milliseconds(50);
constexpr Duration claim_retry_interval = std::chrono::milliseconds(25);

/// A run that Ctrl-Z has stopped may never go on.
constexpr Duration time_limit_with_stopped_run = std::chrono::seconds(5);

/// Keeps other runs away from the job, from a look-up to the record.
class Claim {
 public:
  explicit Claim(JobCache& cache) : cache_(cache) {}

  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;

  ~Claim() { drop(); }

  /// Gives the run that has it.
  std::optional<OtherRun> take() {
    const auto other = held_ ? std::nullopt : cache_.claim();
    held_ = !other || is_overruled_;
    return held_ ? std::nullopt : other;
  }

  void overrule() { is_overruled_ = true; }

  void drop() {
    if (std::exchange(held_, false)) {
      cache_.release();
    }
  }

 private:
  JobCache& cache_;
  bool held_ = false;
  bool is_overruled_ = false;
};

JobResult skipped_result(const Run& run, JobIndex need) {
  const JobState state = run.report.results[need].state;
  if (state == JobState::cancelled) {
    return {.state = state, .detail = run.cancelled.value_or("")};
  }

  const char* fate = state == JobState::skipped ? "was skipped" : "did not pass";
  return {.state = JobState::skipped, .detail = fmt::format("needs {}, which {}", run.plan.jobs[need].name, fate)};
}

/// While another run is at the job, this one holds no slot.
asio::awaitable<void> await_claim(Run& run, Task& task, Claim& claim) {
  Stopwatch stopped_for;
  bool told = false;
  for (std::optional<OtherRun> other = claim.take(); other && !task.stop; other = claim.take()) {
    run.slots.release(task.index);
    if (!std::exchange(told, true)) {
      run.event_thread.send(Notice{Severity::info, fmt::format("waiting for another run to finish {1} (process {0})",
                                                               other->process, task.job.name)});
    }

    stopped_for = other->is_stopped ? stopped_for : Stopwatch();
    if (stopped_for.elapsed() > time_limit_with_stopped_run) {
      run.event_thread.send(Notice{
          Severity::warning, fmt::format("process {} is stopped in the middle of {}, so this run goes on without it",
                                         other->process, task.job.name)});
      claim.overrule();
    }
    co_await task.wakeup.wait_at_most(claim_retry_interval);
  }
}

bool may_execute(const Run& run, const Task& task) {
  return run.slots.holds(task.index) && (task.services.empty() || task.served);
}

bool lacks_locks(const Run& run, const Task& task) {
  return !task.job.locks.empty() && !run.slots.holds(task.index) && !run.options.dry_run;
}

/// Nothing if the job was stopped first. A hit has been restored, unless it has to wait for the job's locks.
asio::awaitable<std::optional<Lookup>> look_up(Run& run, Task& task, Claim& claim) {
  co_await await_claim(run, task, claim);
  const bool admitted = co_await run.acquire(run.look_ups, task);
  if (!admitted) {
    co_return std::nullopt;
  }

  asio::steady_timer time_limit(run.context, longest_expectation);
  time_limit.async_wait([&run, &task](const std::error_code& finished_first) {
    if (!finished_first) {
      run.slots.stop_expecting(task.index);
    }
  });

  std::optional<Lookup> found;
  const bool runs_next = may_execute(run, task) && !run.options.dry_run;
  const bool needs_locks = lacks_locks(run, task);
  const std::function<void()> work = [&] {
    found.emplace(task.cache.look_up());
    if (found->hit && !(found->hit->changes_files && needs_locks)) {
      found->hit->changes_files = false;
      if (std::optional<CacheReport> miss = task.cache.restore()) {
        found.emplace(Lookup{std::move(*miss)});
      }
    }
    if (runs_next && !found->hit) {
      task.preparation = task.cache.prepare();
    }
  };
  co_await run.on_pool(task, work);

  if (found && (!found->hit || found->hit->changes_files || run.options.paced)) {
    run.look_ups.release(task.index);
  }
  co_return found;
}

asio::awaitable<JobResult> restore(Run& run, Task& task, Hit hit, JobResult result) {
  run.slots.release(task.index);
  run.event_thread.send(JobStarted{task.index, result.started, true});

  const Duration real_duration = hit.duration;
  result.problems = std::move(hit.problems);
  const bool shown = co_await replay(run, task, std::move(hit));

  result.state = shown ? JobState::passed : JobState::cancelled;
  result.exit_code = 0;
  result.duration = run.clock.elapsed() - result.started;
  result.saved = std::max(real_duration - result.duration, Duration());
  co_return result;
}

bool deserves_retry(const Task& task, const JobResult& result) {
  const bool has_failed = result.state == JobState::failed || result.state == JobState::timed_out;
  return has_failed && result.attempts <= task.job.retries;
}

/// Recording is our work, not the job's. But a dependent has the first claim to the slot, as has a cancellation, and
/// the next job must not get at outputs that have yet to be stored.
bool may_record_without_slot(const Run& run, const Task& task, const Execution& execution) {
  const auto is_output = [&](const Access& access) { return access.written && is_within(run.plan.root, access.path); };

  return execution.result.state == JobState::passed && task.dependents.empty() &&
         !run.slots.keeps_out_others(task.index) && execution.observation &&
         std::ranges::none_of(execution.observation->accesses, is_output);
}

asio::awaitable<JobResult> execute(Run& run, Task& task, CacheReport miss) {
  Duration started = run.clock.elapsed();
  run.event_thread.send(JobStarted{task.index, started, false});

  for (unsigned attempts = 1;;) {
    Execution execution = co_await attempt(run, task, nullptr);
    started += execution.queued;
    execution.result.attempts = attempts;
    execution.result.started = started;
    execution.result.duration = run.clock.elapsed() - started;
    execution.result.cache = miss;

    const bool is_lost = execution.lost;
    const bool will_repeat = execution.will_repeat = !task.stop && (is_lost || deserves_retry(task, execution.result));
    if (may_record_without_slot(run, task, execution)) {
      run.slots.release(task.index);
    }

    JobResult result = execution.result;
    Recorded recorded;
    const std::function<void()> record = [&] { recorded = task.cache.record(std::move(execution)); };
    co_await run.on_pool(task, record);
    result.cache = std::move(recorded.report);
    if (!recorded.repeat && !will_repeat) {
      co_return result;
    }

    if (is_lost) {
      recorded.repeat = fmt::format("{}, so it runs again elsewhere", result.detail);
    } else if (!recorded.repeat) {
      recorded.repeat =
          fmt::format("it {}; attempt {} of {}", result.state == JobState::failed ? "failed" : "timed out", ++attempts,
                      task.job.retries + 1);
    }
    run.event_thread.send(JobRestarted{task.index, std::move(*recorded.repeat)});
    co_await run.acquire(run.slots, task);
  }
}

asio::awaitable<JobResult> restore_or_execute(Run& run, Task& task) {
  Claim claim(task.cache);

  for (bool waits = !task.may_be_restored && !run.options.dry_run;;) {
    // While it waits, the files may change and another run may do the job. So it lets go, and looks again afterwards.
    if (waits) {
      claim.drop();
      const std::optional<JobResult> unserved = co_await await_services(run, task);
      if (unserved) {
        co_return *unserved;
      }
      co_await run.acquire(run.slots, task);
    }

    const Duration started = run.clock.elapsed();
    std::optional<Lookup> found = co_await look_up(run, task, claim);
    if (!found) {
      co_return stopped_result(task);
    }
    diagnose("{}: {} {}", printable(task.job.name), name_of(found->report.status), found->report.reason);

    JobResult result{.started = started, .cache = found->report};
    if (run.options.dry_run) {
      co_return result;
    }
    if (found->hit && found->hit->changes_files) {
      claim.drop();
      co_await run.acquire(run.slots, task);
      waits = false;
      continue;
    }
    if (found->hit) {
      claim.drop();
      result = co_await restore(run, task, std::move(*found->hit), std::move(result));
      co_return result;
    }

    if (task.services.empty() && !run.slots.holds(task.index)) {
      run.slots.request(task.index);
    }
    if (may_execute(run, task)) {
      result = co_await execute(run, task, found->report);
      co_return result;
    }
    waits = true;
  }
}

}  // namespace

asio::awaitable<JobResult> run_job(Run& run, Task& task) {
  JobResult result;
  if (run.plan.roles[task.index] == Role::left_out) {
    result.state = JobState::not_selected;
    co_return result;
  }

  while (task.pending_needs > 0) {
    co_await task.wakeup.wait();
  }

  if (task.unmet_need) {
    result = skipped_result(run, *task.unmet_need);
  } else if (run.options.dry_run && (task.job.is_group() || task.job.service)) {
    result.state = JobState::skipped;
  } else if (task.job.is_group()) {
    result.state = JobState::passed;
    result.started = run.clock.elapsed();
  } else if (task.job.service) {
    result = co_await run_service(run, task);
  } else {
    result = co_await restore_or_execute(run, task);
  }
  co_return result;
}

}  // namespace assay
