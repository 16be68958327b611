// The state that a run's coroutines share. Only the loop's thread touches it, so none of it is locked.
#pragma once

#include <asio/thread_pool.hpp>
#include <fmt/core.h>

#include <deque>

#include "orchestrator/schedule/event_thread.hpp"
#include "orchestrator/schedule/scheduler.hpp"
#include "orchestrator/schedule/slots.hpp"
#include "sandbox/executor.hpp"
#include "sandbox/wakeup.hpp"

namespace assay {

/// Why a job's process was told to end. The first reason stands.
struct Stop {
  JobState state;
  std::string detail;
};

/// One job's part in a run.
struct Task {
  Task(asio::io_context& context, JobIndex at, const Job& definition, JobCache& its_cache)
      : index(at), job(definition), cache(its_cache), wakeup(context), pending_needs(definition.needs.size()) {}

  const JobIndex index;
  const Job& job;
  JobCache& cache;
  Wakeup wakeup;

  std::vector<JobIndex> dependents;
  std::size_t pending_needs;
  std::optional<JobIndex> unmet_need;
  bool released_dependents = false;

  bool may_be_restored = true;
  std::optional<Preparation> preparation;  ///< Known once the workspace is ready for the next attempt.
  std::unique_ptr<Process> process;
  std::optional<Stop> stop;
  bool finished = false;

  /// The services that it needs, directly or through groups.
  std::vector<JobIndex> services;
  bool served = false;  ///< They have all been ready for it.

  // For a service:
  std::vector<JobIndex> users;
  std::size_t unfinished_users = 0;
  bool named = false;  ///< It runs until Ctrl-C.
  bool wanted = false;
  bool ready = false;
};

class Run {
 public:
  Run(EventLoop& loop, const Plan& planned, RunOptions chosen, Executor& runner, ResultCache& results, EventSink& sink);

  /// Awaits blocking work on the pool, and rethrows what it throws.
  asio::awaitable<void> on_pool(Task& task, std::function<void()> work);

  /// Awaits a call on the sink's thread.
  asio::awaitable<void> with_sink(Task& task, EventThread::Call call);

  /// False if the run was cancelled first.
  static asio::awaitable<bool> acquire(Slots& from, Task& task);

  /// Lets the dependents go on, or tells them that they cannot.
  void release_dependents(Task& task, bool met);

  void finish(Task& task, JobResult result);

  /// Tells a running process to end, and keeps one that has yet to start from starting.
  static void stop(Task& task, Stop reason);
  void cancel(const std::string& why);

  void pass_on_notices();

  asio::io_context& context;
  const Plan& plan;
  const RunOptions options;
  Executor& executor;
  ResultCache& cache;

  const Stopwatch clock;
  const std::vector<std::optional<Duration>> estimates;
  std::deque<Task> tasks;
  Slots slots;
  Slots look_ups;  ///< Bounds the hits that wait, each with an open log, for a slow reader.

  RunReport report;
  std::size_t unfinished;
  std::optional<std::string> cancelled;
  std::atomic<bool> interrupted = false;  ///< By a signal. Read by replays on the sink's thread.

  // Last, so that their threads end before anything that they use.
  EventThread event_thread;
  asio::thread_pool pool;
};

/// A job's whole way, from its needs to its result.
asio::awaitable<JobResult> run_job(Run& run, Task& task);

/// A service's way, once its needs have passed.
asio::awaitable<JobResult> run_service(Run& run, Task& task);

/// Fills in who uses which service.
void connect_services(Run& run);

/// Starts the services that the job uses and awaits them. Gives the result to end with, if they cannot be had.
asio::awaitable<std::optional<JobResult>> await_services(Run& run, Task& task);

/// Prepares the workspace, and runs the job's command once. `on_output` sees each chunk on the loop's thread.
asio::awaitable<Execution> attempt(Run& run, Task& task, std::function<void(const Chunk&)> on_output);

/// Shows a hit's log, and says whether all of it was shown.
asio::awaitable<bool> replay(Run& run, Task& task, Hit hit);

/// The result of a job that was told to stop, or that the run's cancellation kept from starting.
JobResult stopped_result(const Task& task);

}  // namespace assay
