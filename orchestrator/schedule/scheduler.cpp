#include "orchestrator/schedule/scheduler.hpp"

#include <asio/co_spawn.hpp>
#include <asio/detached.hpp>
#include <asio/post.hpp>

#include "orchestrator/schedule/run.hpp"

namespace assay {
namespace {

/// After a signal, a reader that takes nothing for this long no longer holds up the end of the run.
constexpr Duration reader_time_limit = std::chrono::seconds(2);

/// Our own words about a job can quote a path or an error of its own.
void mask_explanations(JobResult& result, const SecretMask& mask) {
  if (!mask.empty()) {
    result.detail = mask.whole(result.detail);
    result.cache.reason = mask.whole(result.cache.reason);
  }
}

asio::awaitable<void> carry_out(Run& run, Task& task) {
  JobResult result;
  try {
    result = co_await run_job(run, task);
  } catch (const std::exception& error) {
    result.state = JobState::error;
    result.detail = error.what();
  }

  task.process.reset();
  mask_explanations(result, run.options.mask);
  run.finish(task, std::move(result));
}

}  // namespace

struct Scheduler::State {
  EventLoop& loop;
  Run run;
  asio::steady_timer reader_timer{loop.context()};

  void on_signal(unsigned count) {
    if (!run.interrupted.exchange(true)) {
      run.cancel("interrupted");
      watch_reader();
    }

    for (const Task& task : run.tasks) {
      if (count > 1 && task.process) {
        task.process->kill();
      }
    }
  }

  void watch_reader() {
    run.event_thread.free_if_stuck();
    reader_timer.expires_after(reader_time_limit);
    reader_timer.async_wait([this](const std::error_code& run_ended) {
      if (!run_ended) {
        watch_reader();
      }
    });
  }

  void run_until(const std::function<bool()>& done) {
    loop.run_until(done, [this](unsigned count) { on_signal(count); });
  }

  void publish_report() {
    bool published = false;
    run.event_thread.call_now([&](EventSink& sink) {
      sink.on(RunFinished{run.report});
      sink.flush();
      asio::post(run.context, [&] { published = true; });
    });
    run_until([&] { return published; });

    // Its handler must have run before this object goes.
    reader_timer.cancel();
    loop.signal();
    reader_timer.cancel();
  }
};

Scheduler::Scheduler(EventLoop& loop, const Plan& plan, RunOptions options, Executor& executor, ResultCache& cache,
                     EventSink& sink)
    : state_(new State{loop, Run(loop, plan, std::move(options), executor, cache, sink)}) {}

Scheduler::~Scheduler() = default;

RunReport Scheduler::run() {
  Run& run = state_->run;
  run.event_thread.send(RunStarted{&run.plan, timestamp_now(), run.options.slots, run.estimates});
  run.pass_on_notices();

  for (Task& task : run.tasks) {
    if (task.pending_needs == 0 && !task.job.service) {
      run.slots.expect(task.index);
    }
    asio::co_spawn(run.context, carry_out(run, task), asio::detached);
  }
  state_->run_until([&] { return run.unfinished == 0; });

  run.cache.finish(run.report);
  for (JobResult& result : run.report.results) {
    mask_explanations(result, run.options.mask);
  }
  for (std::string& hint : run.report.hints) {
    hint = run.options.mask.whole(hint);
  }

  run.pass_on_notices();
  run.report.duration = run.clock.elapsed();

  state_->publish_report();
  return std::move(run.report);
}

void Scheduler::cancel() {
  state_->run.cancel("cancelled");
}

}  // namespace assay
