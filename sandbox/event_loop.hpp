// The one thread that schedules, and the signals that interrupt it.
#pragma once

#include <functional>
#include <memory>

namespace asio {
class io_context;
}

namespace assay {

/// While one exists, SIGINT, SIGTERM and SIGHUP do not end the process: they are noted, and cancel the current run.
class EventLoop {
 public:
  EventLoop();
  EventLoop(const EventLoop&) = delete;
  EventLoop& operator=(const EventLoop&) = delete;
  ~EventLoop();

  asio::io_context& context();

  /// The first signal that has arrived, or 0. Not to be called from a handler of the loop.
  int signal();

  /// Runs the loop until `done` says so. `on_signal` hears of every signal so far, and of each new one, by its count.
  void run_until(const std::function<bool()>& done, std::function<void(unsigned count)> on_signal = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace assay
