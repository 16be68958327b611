// One execution of a job's command, from its start to the last byte of its output.

#include <fmt/core.h>

#include "orchestrator/schedule/capture.hpp"
#include "orchestrator/schedule/run.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

JobResult judge_exit(const Task& task, const Exit& exit, bool timed_out) {
  JobResult result;
  if (task.stop) {
    result = stopped_result(task);  // Whatever its status: a job that was told to end has not done its work.
  } else if (timed_out) {
    result.state = JobState::timed_out;
    result.detail = fmt::format("it ran for longer than {}", format_duration(task.job.timeout.value_or(Duration())));
  } else if (!exit.error.empty()) {
    result.state = JobState::error;
    result.detail = exit.error;
  } else {
    result.state = exit.code == 0 ? JobState::passed : JobState::failed;
  }

  if (exit.error.empty()) {
    result.exit_code = exit.code;
  }
  return result;
}

Notice warning_of_cut_files(const Run& run, const Task& task, const std::vector<std::string>& files) {
  const std::string first = printable(path_below(run.plan.root, files.front()).value_or(files.front()));
  const std::string others = files.size() > 1 ? fmt::format(" and {} more", files.size() - 1) : "";
  return {Severity::warning,
          fmt::format("{} left a process behind that had to be ended with {}{} open for writing; make the command "
                      "wait for it, or end it",
                      task.job.name, first, others)};
}

/// Ends the process when the job's time is up, unless this has gone by then.
class Deadline {
 public:
  Deadline(asio::io_context& context, Task& task) : timer_(context) {
    if (!task.job.timeout) {
      return;
    }

    timer_.expires_after(*task.job.timeout);
    timer_.async_wait([&task, weak = std::weak_ptr(passed_)](const std::error_code& /*cancelled*/) {
      if (const auto passed = weak.lock(); passed && task.process) {
        *passed = true;
        task.process->terminate();
      }
    });
  }

  [[nodiscard]] bool passed() const { return *passed_; }

 private:
  std::shared_ptr<bool> passed_ = std::make_shared<bool>(false);
  asio::steady_timer timer_;
};

}  // namespace

asio::awaitable<Execution> attempt(Run& run, Task& task, std::function<void(const Chunk&)> on_output) {
  if (!task.preparation) {
    run.executor.get_ready();
    const std::function<void()> prepare = [&] { task.preparation = task.cache.prepare(); };
    co_await run.on_pool(task, prepare);
  }
  Preparation preparation = std::exchange(task.preparation, std::nullopt).value_or(Preparation());
  preparation.variables.merge(run.options.environment(task.job));

  Execution execution;
  if (task.stop) {
    execution.result = stopped_result(task);
    co_return execution;
  }

  Launch launch{.job = &task.job,
                .argv = task.job.argv,
                .root = run.plan.root,
                .dir = task.job.dir,
                .env = std::move(preparation.variables),
                .observe = preparation.observe,
                .terminal = run.options.terminal};
  Capture capture(run.plan, task.index, run.cache, launch, run.options.mask);

  const Stopwatch queue;
  task.process = run.executor.start(std::move(launch));
  co_await task.process->started();
  execution.queued = queue.elapsed();

  const Stopwatch clock;
  const Deadline deadline(run.context, task);

  std::variant<Chunk, Exit> next = co_await task.process->next();
  while (const Chunk* chunk = std::get_if<Chunk>(&next)) {
    const JobOutput output{task.index, chunk->stream, chunk->bytes, clock.elapsed()};
    const EventThread::Call keep = [&](EventSink& sink) { capture.take(output, sink); };
    co_await run.with_sink(task, keep);

    if (on_output) {
      on_output(*chunk);
    }
    next = co_await task.process->next();
  }
  task.process.reset();

  Exit& exit = std::get<Exit>(next);
  execution.result = judge_exit(task, exit, deadline.passed());
  if (capture.holds_back()) {
    const EventThread::Call keep_rest = [&](EventSink& sink) { capture.take_rest(clock.elapsed(), sink); };
    co_await run.with_sink(task, keep_rest);
  }

  if (!exit.cut_short.empty()) {
    run.event_thread.send(warning_of_cut_files(run, task, exit.cut_short));
  }

  execution.lost = exit.lost;
  execution.cut_short = std::move(exit.cut_short);
  execution.observation = std::move(exit.observation);
  capture.finish(execution);
  co_return execution;
}

}  // namespace assay
