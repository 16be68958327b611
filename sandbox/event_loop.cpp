#include "sandbox/event_loop.hpp"

#include <asio/io_context.hpp>
#include <asio/signal_set.hpp>

#include <csignal>

namespace assay {

struct EventLoop::State {
  asio::io_context context{1};
  asio::signal_set signals{context, SIGINT, SIGTERM};
  int first_signal = 0;
  unsigned signal_count = 0;
  std::function<void(unsigned)> on_signal;

  void listen() {
    signals.async_wait([this](const std::error_code& error, int signal) {
      if (error) {
        return;
      }

      if (++signal_count == 1) {
        first_signal = signal;
      }
      if (on_signal) {
        on_signal(signal_count);
      }
      listen();
    });
  }
};

EventLoop::EventLoop() : state_(std::make_unique<State>()) {
  // Under nohup, a hang-up is to be ignored.
  struct sigaction inherited{};
  if (::sigaction(SIGHUP, nullptr, &inherited) == 0 && inherited.sa_handler != SIG_IGN) {
    state_->signals.add(SIGHUP);
  }

  // Asio leaves out SA_RESTART, without which a signal could fail any library's system call on any thread.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action{};
    ::sigaction(signal, nullptr, &action);
    action.sa_flags |= SA_RESTART;
    ::sigaction(signal, &action, nullptr);
  }

  state_->listen();
}

EventLoop::~EventLoop() = default;

asio::io_context& EventLoop::context() {
  return state_->context;
}

int EventLoop::signal() {
  state_->context.poll();
  return state_->first_signal;
}

void EventLoop::run_until(const std::function<bool()>& done, std::function<void(unsigned)> on_signal) {
  state_->on_signal = std::move(on_signal);
  if (state_->on_signal && state_->signal_count > 0) {
    state_->on_signal(state_->signal_count);
  }

  while (!done()) {
    state_->context.run_one();
  }
  state_->on_signal = nullptr;
}

}  // namespace assay
