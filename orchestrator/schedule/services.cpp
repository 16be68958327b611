// A service starts when a job that uses it is about to execute, and stops after the last of them.
//
// Its dependents do not wait for it before their look-up, so a run that is wholly restored starts none.

#include <algorithm>

#include "orchestrator/schedule/readiness.hpp"
#include "orchestrator/schedule/run.hpp"

namespace assay {
namespace {

/// A lock that the job and its services would wait for each other to give up.
std::optional<std::string> lock_shared_with_services(const Run& run, const Task& task) {
  std::set<std::string> locks(task.job.locks.begin(), task.job.locks.end());
  std::set<JobIndex> seen;

  for (std::vector<JobIndex> pending = task.services; !pending.empty();) {
    const Task& service = run.tasks[pending.back()];
    pending.pop_back();
    if (!seen.insert(service.index).second) {
      continue;
    }

    for (const std::string& lock : service.job.locks) {
      if (!locks.insert(lock).second) {
        return lock;
      }
    }
    pending.insert(pending.end(), service.services.begin(), service.services.end());
  }
  return std::nullopt;
}

asio::awaitable<JobResult> serve(Run& run, Task& task, const Service& service,
                                 std::optional<Duration> first_start = {}) {
  JobResult result{.state = JobState::error};
  if (const auto* port = std::get_if<ReadyPort>(&service.ready); port != nullptr && port_is_open(port->number)) {
    result.detail = fmt::format("another process is listening on port {}", port->number);
    co_return result;
  }

  const Duration started = first_start.value_or(run.clock.elapsed());
  if (!first_start) {
    run.event_thread.send(JobStarted{task.index, started, false});
  }

  Readiness readiness(run, task, service);
  const std::function<void(const Chunk&)> watch_output = [&](const Chunk& chunk) { readiness.see(chunk); };
  Execution execution = co_await attempt(run, task, watch_output);
  const bool ended_by_itself = !task.stop;
  co_await readiness.close();

  result = execution.result;
  result.attempts = 1;
  result.started = started;
  result.duration = run.clock.elapsed() - started;
  if (ended_by_itself && result.state == JobState::passed && task.unfinished_users > 0) {
    result.state = JobState::failed;
    result.detail = "it ended while it was needed";
  } else if (!ended_by_itself && result.state == JobState::passed) {
    result.exit_code.reset();  // It is the status of our own signal.
  }

  execution.result = result;
  Recorded recorded;
  const std::function<void()> record = [&] { recorded = task.cache.record(std::move(execution)); };
  co_await run.on_pool(task, record);

  if (recorded.repeat && !task.ready && !task.stop) {
    run.event_thread.send(JobRestarted{task.index, std::move(*recorded.repeat)});
    result = co_await serve(run, task, service, started);
  }
  co_return result;
}

/// Users that have asked for the service and got it are running, and fail. Others find out when they ask.
void abandon_users(Run& run, Task& task) {
  task.ready = false;
  for (const JobIndex index : task.users) {
    Task& user = run.tasks[index];
    if (user.served) {
      Run::stop(user, {JobState::failed, fmt::format("its service {} ended", task.job.name)});
    }
    user.wakeup.notify();
  }
}

}  // namespace

void connect_services(Run& run) {
  for (Task& task : run.tasks) {
    for (const JobIndex need : task.job.needs) {
      const Task& needed = run.tasks[need];
      if (needed.job.service) {
        task.services.push_back(need);
      } else if (needed.job.is_group()) {
        task.services.insert(task.services.end(), needed.services.begin(), needed.services.end());
      }
    }
    std::ranges::sort(task.services);
    task.services.erase(std::ranges::unique(task.services).begin(), task.services.end());

    task.named = task.job.service && run.plan.roles[task.index] == Role::requested;
    if (task.job.is_group()) {
      continue;
    }

    for (const JobIndex index : task.services) {
      run.tasks[index].users.push_back(task.index);
      ++run.tasks[index].unfinished_users;
    }
  }
}

asio::awaitable<std::optional<JobResult>> await_services(Run& run, Task& task) {
  std::optional<JobResult> unserved;
  if (task.services.empty()) {
    co_return unserved;
  }
  run.slots.release(task.index);

  if (const auto lock = lock_shared_with_services(run, task)) {
    unserved.emplace().state = JobState::error;
    unserved->detail = fmt::format("it and its services cannot run together, as they share the lock {}", *lock);
    co_return unserved;
  }

  for (const JobIndex index : task.services) {
    run.tasks[index].wanted = true;
    run.tasks[index].wakeup.notify();
  }

  const auto is_ready = [&run](JobIndex index) { return run.tasks[index].ready; };
  const auto is_over = [&run](JobIndex index) { return run.tasks[index].finished; };
  while (!task.stop && !std::ranges::all_of(task.services, is_ready) && std::ranges::none_of(task.services, is_over)) {
    co_await task.wakeup.wait();
  }

  const auto lost = std::ranges::find_if(task.services, is_over);
  if (task.stop) {
    unserved = stopped_result(task);
  } else if (lost != task.services.end()) {
    unserved.emplace().state = JobState::skipped;
    unserved->detail = fmt::format("needs {}, which is not running", run.plan.jobs[*lost].name);
  }
  task.served = !unserved;
  co_return unserved;
}

asio::awaitable<JobResult> run_service(Run& run, Task& task) {
  run.release_dependents(task, true);
  while (!task.named && !task.wanted && !task.stop && task.unfinished_users > 0) {
    co_await task.wakeup.wait();
  }

  std::optional<JobResult> result;
  if (!task.named && !task.wanted) {
    result.emplace().state = JobState::not_selected;
    result->detail = "no job that ran needed it";
  } else {
    result = co_await await_services(run, task);
  }

  if (!result && task.job.service) {
    co_await run.acquire(run.slots, task);
    result = co_await serve(run, task, *task.job.service);
  }

  abandon_users(run, task);
  co_return result.value_or(JobResult());
}

}  // namespace assay
