#include "sandbox/supervisor/supervisor.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <atomic>

#include "sandbox/observer/tracer.hpp"
#include "sandbox/supervisor/first_process.hpp"
#include "sandbox/supervisor/relay.hpp"
#include "sandbox/supervisor/shutdown.hpp"
#include "support/encoding.hpp"

namespace assay {
namespace {

void poll_until(std::span<pollfd> sources, std::optional<Instant> first, std::optional<Instant> second) {
  if (!first && !second) {
    ::poll(sources.data(), sources.size(), -1);
    return;
  }

  const Instant deadline = std::min(first.value_or(Instant::max()), second.value_or(Instant::max()));
  const auto left = std::max<std::int64_t>(std::chrono::nanoseconds(deadline - Instant::clock::now()).count(), 0);
  const timespec timeout{.tv_sec = left / std::nano::den, .tv_nsec = left % std::nano::den};
  ::ppoll(sources.data(), sources.size(), &timeout, nullptr);
}

/// One job, from its start until no process of it is left.
class Supervision {
 public:
  Supervision(int socket, MessageReader& reader, const ChildEvents& children, const Order& order)
      : socket_(socket),
        reader_(reader),
        children_(children),
        leases_(reader.take_descriptors()),
        relay_(socket, order.terminal),
        tracer_(order.observe ? std::make_unique<Tracer>(order.root, [this] { return is_told_to_end(); }) : nullptr),
        first_(order, relay_.job_ends(), tracer_.get()),
        shutdown_(first_.id()) {}

  Exit run() {
    obey();
    while (!all_gone_ && shutdown_.advance()) {
      await_events();
    }

    is_over_ = true;
    leases_.clear();
    relay_.drain();
    return {.code = code_,
            .error = first_reaped_ ? first_.conclude() : std::string(),
            .observation = tracer_ ? std::optional(tracer_->finish()) : std::nullopt,
            .cut_short = shutdown_.cut_short()};
  }

  [[nodiscard]] bool all_gone() const { return all_gone_; }

 private:
  /// For any thread, and also while ours is busy. During a job the socket brings only the order to end it, or closes.
  [[nodiscard]] bool is_told_to_end() const {
    pollfd source{.fd = socket_, .events = POLLIN};
    return is_over_ || ::poll(&source, 1, 0) > 0;
  }

  void await_events() {
    const auto [out, err, room] = relay_.interests();
    std::array sources{pollfd{.fd = children_.descriptor(), .events = POLLIN},
                       pollfd{.fd = listening_ ? socket_ : -1, .events = POLLIN}, out, err, room};
    poll_until(sources, more_to_reap_ ? Instant::clock::now() : shutdown_.deadline(), relay_.deadline());

    if (sources[0].revents != 0 || more_to_reap_) {
      children_.acknowledge();
      reap();
    }
    if (sources[1].revents != 0) {
      is_over_ = true;
      listening_ = reader_.receive(socket_);
      obey();
    }
    relay_.advance(std::span(sources).last<3>());

    if (!listening_) {
      shutdown_.kill();
    }
  }

  void obey() {
    while (const auto message = reader_.next()) {
      is_over_ = true;
      if (message->kind == MessageKind::terminate) {
        shutdown_.terminate();
      } else {
        shutdown_.kill();
      }
    }
  }

  /// Takes only so many events, since a traced job can make them without end.
  void reap() {
    constexpr int most_events = 64;
    more_to_reap_ = true;
    for (int count = 0; more_to_reap_ && count < most_events; ++count) {
      int status = 0;
      const pid_t id = ::waitpid(-1, &status, WNOHANG | __WALL);
      all_gone_ = id < 0;
      more_to_reap_ = id > 0;

      if (id > 0 && tracer_) {
        tracer_->on_wait(id, status);
      }
      if (id == first_.id() && !WIFSTOPPED(status) && !std::exchange(first_reaped_, true)) {
        code_ = exit_code_of(status);
        shutdown_.leader_was_reaped();
      }
    }
  }

  int socket_;
  MessageReader& reader_;
  const ChildEvents& children_;
  std::atomic<bool> is_over_ = false;  ///< The job has ended, or is to be ended.
  std::vector<Descriptor> leases_;
  Relay relay_;
  std::unique_ptr<Tracer> tracer_;
  FirstProcess first_;
  Shutdown shutdown_;

  int code_ = 128 + SIGKILL;  ///< Stands if the first process cannot be ended.
  bool first_reaped_ = false;
  bool listening_ = true;
  bool more_to_reap_ = false;
  bool all_gone_ = false;
};

/// Absent once Assay has closed the socket. What was meant for a job that had already ended is dropped.
std::optional<Order> await_order(int socket, MessageReader& reader) {
  for (;;) {
    while (const auto message = reader.next()) {
      if (message->kind == MessageKind::start) {
        return decode<Order>(message->body);
      }
    }

    pollfd source{.fd = socket, .events = POLLIN};
    ::poll(&source, 1, -1);
    if (!reader.receive(socket)) {
      return std::nullopt;
    }
  }
}

}  // namespace

void send_last_exit(int socket, const Exit& exit) {
  ::shutdown(socket, SHUT_RD);
  send_message(socket, {MessageKind::exit, encode(exit)});
}

int supervise(int socket) {
  try {
    const ChildEvents children;
    MessageReader reader;
    while (const auto order = await_order(socket, reader)) {
      Supervision job(socket, reader, children, *order);
      const Exit exit = job.run();
      if (!job.all_gone()) {
        send_last_exit(socket, exit);
        return 1;
      }
      send_message(socket, {MessageKind::exit, encode(exit)});
    }
    return 0;
  } catch (const std::exception& error) {
    send_last_exit(socket, {.error = error.what()});
    return 1;
  }
}

}  // namespace assay
