#include "orchestrator/schedule/run.hpp"

#include <asio/post.hpp>

#include <algorithm>

#include "support/parallel.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

constexpr unsigned most_look_ups = 64;

std::vector<std::optional<Duration>> gather_estimates(const Plan& plan, ResultCache& cache) {
  std::vector<std::optional<Duration>> estimates;
  estimates.reserve(plan.jobs.size());
  for (JobIndex job = 0; job < plan.jobs.size(); ++job) {
    estimates.push_back(cache.of(job).estimate());
  }
  return estimates;
}

enum class Purpose : std::uint8_t { execution, look_up };

std::vector<Slots::Request> slot_requests(const Plan& plan, const std::vector<std::optional<Duration>>& estimates,
                                          Purpose purpose) {
  const std::vector<Duration> paths = remaining_paths(plan.jobs, estimates);
  std::vector<Slots::Request> requests;
  requests.reserve(paths.size());

  for (JobIndex index = 0; index < paths.size(); ++index) {
    const Job& job = plan.jobs[index];
    if (purpose == Purpose::look_up) {
      requests.push_back({paths[index], 1, {}});
    } else if (job.service) {
      requests.push_back({Duration::max(), 0, job.locks});
    } else {
      requests.push_back({paths[index], job.cpus, job.locks});
    }
  }
  return requests;
}

/// One more than there are CPUs, as a thread may be waiting for the disk, for git or for the index.
std::size_t pool_size(const Plan& plan) {
  return std::clamp<std::size_t>(plan.jobs.size(), 1, std::min(usable_cpus() + 1, 16U));
}

}  // namespace

Run::Run(EventLoop& loop, const Plan& planned, RunOptions chosen, Executor& runner, ResultCache& results,
         EventSink& sink)
    : context(loop.context()),
      plan(planned),
      options(std::move(chosen)),
      executor(runner),
      cache(results),
      estimates(gather_estimates(plan, cache)),
      slots(options.slots, slot_requests(plan, estimates, Purpose::execution),
            [this](JobIndex job) { tasks[job].wakeup.notify(); }),
      look_ups(most_look_ups, slot_requests(plan, estimates, Purpose::look_up),
               [this](JobIndex job) { tasks[job].wakeup.notify(); }),
      report{.results = std::vector<JobResult>(plan.jobs.size()), .dry_run = options.dry_run},
      unfinished(plan.jobs.size()),
      event_thread(sink),
      pool(pool_size(plan)) {
  for (JobIndex index = 0; index < plan.jobs.size(); ++index) {
    tasks.emplace_back(context, index, plan.jobs[index], cache.of(index)).may_be_restored =
        cache.of(index).may_restore();
    for (const JobIndex need : plan.jobs[index].needs) {
      tasks[need].dependents.push_back(index);
    }
  }
  connect_services(*this);
}

asio::awaitable<void> Run::on_pool(Task& task, std::function<void()> work) {
  bool done = false;
  std::exception_ptr failure;

  asio::post(pool, [&] {
    try {
      work();
    } catch (...) {
      failure = std::current_exception();
    }
    asio::post(context, [&] {
      done = true;
      task.wakeup.notify();
    });
  });

  while (!done) {
    co_await task.wakeup.wait();
  }

  pass_on_notices();
  if (failure) {
    std::rethrow_exception(failure);
  }
}

asio::awaitable<void> Run::with_sink(Task& task, EventThread::Call call) {
  bool done = false;

  event_thread.call_now([&](EventSink& sink) {
    call(sink);
    asio::post(context, [&] {
      done = true;
      task.wakeup.notify();
    });
  });

  while (!done) {
    co_await task.wakeup.wait();
  }
}

asio::awaitable<bool> Run::acquire(Slots& from, Task& task) {
  if (!from.holds(task.index)) {
    from.request(task.index);
  }
  while (!from.holds(task.index) && !task.stop) {
    co_await task.wakeup.wait();
  }
  co_return !task.stop;
}

void Run::release_dependents(Task& task, bool met) {
  if (std::exchange(task.released_dependents, true)) {
    return;
  }

  for (const JobIndex index : task.dependents) {
    Task& dependent = tasks[index];
    if (!met && !dependent.unmet_need) {
      dependent.unmet_need = task.index;
    }
    if (--dependent.pending_needs > 0) {
      continue;
    }

    // Said now, because the slot that this job is about to free must not go to a less urgent one first.
    if (!dependent.finished && !dependent.job.service) {
      slots.expect(index);
    }
    dependent.wakeup.notify();
  }
}

void Run::finish(Task& task, JobResult result) {
  const JobState state = result.state;
  const bool met = state == JobState::passed || options.dry_run;

  task.finished = true;
  --unfinished;
  report.results[task.index] = result;
  event_thread.send(JobFinished{task.index, std::move(result)});

  release_dependents(task, met);
  if (options.fail_fast && is_failure(state)) {
    cancel(fmt::format("{} did not pass", printable(task.job.name)));
  }
  slots.release(task.index);
  look_ups.release(task.index);

  for (const JobIndex index : task.services) {
    Task& service = tasks[index];
    const bool may_end = !service.named || (options.hands_services_over && service.ready);
    if (!task.job.is_group() && --service.unfinished_users == 0 && may_end) {
      stop(service, {JobState::passed, {}});
    }
  }
}

void Run::stop(Task& task, Stop reason) {
  if (task.stop || task.finished) {
    return;
  }

  task.stop = std::move(reason);
  if (task.process) {
    task.process->terminate();
  }
  task.wakeup.notify();
}

void Run::cancel(const std::string& why) {
  if (cancelled) {
    return;
  }

  cancelled = why;
  cache.cancel();
  for (Task& task : tasks) {
    stop(task, {JobState::cancelled, why});
  }
}

void Run::pass_on_notices() {
  for (Notice& notice : cache.take_notices()) {
    event_thread.send(std::move(notice));
  }
}

JobResult stopped_result(const Task& task) {
  const Stop stop = task.stop.value_or(Stop{JobState::cancelled, {}});
  return {.state = stop.state, .detail = stop.detail};
}

}  // namespace assay
