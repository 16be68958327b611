// Runs a plan: each job is a coroutine on the event loop.
#pragma once

#include <functional>
#include <memory>

#include "cache/result_cache.hpp"
#include "jobs/events.hpp"
#include "sandbox/event_loop.hpp"
#include "sandbox/executors/secret_mask.hpp"

namespace assay {

class Executor;

struct RunOptions {
  unsigned slots = 1;
  bool fail_fast = false;
  bool dry_run = false;
  bool paced = false;                ///< Replay a hit's log at its original pace.
  bool terminal = false;             ///< Give jobs terminals, so that they keep their colours.
  bool hands_services_over = false;  ///< The executor keeps named services going, so each passes once ready and unused.
  std::function<Environment(const Job&)> environment;
  SecretMask mask;  ///< For all that any job prints.
};

class Scheduler {
 public:
  Scheduler(EventLoop& loop, const Plan& plan, RunOptions options, Executor& executor, ResultCache& cache,
            EventSink& sink);
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  ~Scheduler();

  /// Runs the loop until every job has ended and the sink has read every event. Call it once.
  RunReport run();

  /// Ends the run as a first Ctrl-C would. Call it from a handler of the loop.
  void cancel();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace assay
