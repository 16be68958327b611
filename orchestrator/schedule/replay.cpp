// Shows the log of a restored job, at once or at its original pace.

#include "orchestrator/schedule/run.hpp"
#include "support/error.hpp"

namespace assay {
namespace {

/// The log was verified a moment ago, so only a failing disk or a signal can cut this short.
bool show_whole_log(const Run& run, JobIndex job, LogReader& log, EventSink& sink) {
  try {
    while (const auto frame = run.interrupted ? std::nullopt : log.next()) {
      sink.on(JobOutput{job, frame->stream, frame->bytes, frame->at});
    }
  } catch (const Error& error) {
    sink.on(Notice{Severity::error, error.what()});
  }
  return log.finished();
}

asio::awaitable<void> wait_for_moment(Task& task, const Stopwatch& clock, Duration moment) {
  while (clock.elapsed() < moment && !task.stop) {
    co_await task.wakeup.wait_at_most(moment - clock.elapsed());
  }
}

asio::awaitable<bool> replay_paced(Run& run, Task& task, Hit hit) {
  const Stopwatch clock;
  while (const auto frame = run.interrupted ? std::nullopt : hit.log.next()) {
    co_await wait_for_moment(task, clock, frame->at);

    const JobOutput output{task.index, frame->stream, frame->bytes, frame->at};
    const EventThread::Call show = [&](EventSink& sink) { sink.on(output); };
    co_await run.with_sink(task, show);
  }

  co_await wait_for_moment(task, clock, hit.duration);
  co_return hit.log.finished();
}

}  // namespace

asio::awaitable<bool> replay(Run& run, Task& task, Hit hit) {
  if (!hit.log_file.empty()) {
    run.event_thread.send(JobLogFile{task.index, hit.log_file});
  }

  bool shown = true;
  if (run.options.paced) {
    shown = co_await replay_paced(run, task, std::move(hit));
  } else if (hit.log_file.empty()) {
    // A log in memory is short, so nobody has to wait for it.
    run.event_thread.call_later([&run, job = task.index, log = std::make_shared<LogReader>(std::move(hit.log))](
                                    EventSink& sink) { show_whole_log(run, job, *log, sink); });
  } else {
    const EventThread::Call show = [&](EventSink& sink) { shown = show_whole_log(run, task.index, hit.log, sink); };
    co_await run.with_sink(task, show);
  }
  co_return shown;
}

}  // namespace assay
