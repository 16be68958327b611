#include "sandbox/local_executor.hpp"

#include <asio/io_context.hpp>
#include <asio/posix/stream_descriptor.hpp>
#include <asio/redirect_error.hpp>
#include <asio/use_awaitable.hpp>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "sandbox/program.hpp"
#include "sandbox/supervisor/main.hpp"
#include "sandbox/supervisor/messages.hpp"
#include "sandbox/uv_loop.hpp"
#include "support/descriptor.hpp"
#include "support/encoding.hpp"

namespace assay {
namespace {

constexpr std::size_t most_idle_supervisors = 64;

/// The soft limit from before the first call, which raises it.
std::uint64_t original_descriptor_limit() {
  static const rlim_t original = [] {
    rlimit limit{};
    ::getrlimit(RLIMIT_NOFILE, &limit);
    const rlim_t soft = std::exchange(limit.rlim_cur, limit.rlim_max);
    ::setrlimit(RLIMIT_NOFILE, &limit);
    return soft;
  }();
  return original;
}

TerminalSize size_for_job_terminal() {
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    if (winsize size{}; ::ioctl(stream, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) {
      return {size.ws_row, size.ws_col};
    }
  }
  return {24, 80};
}

Order order_for(const Launch& launch) {
  return {.argv = launch.argv,
          .assignments = as_assignments(launch.env),
          .root = launch.root,
          .dir = launch.dir,
          .observe = launch.observe,
          .terminal = launch.terminal ? std::optional(size_for_job_terminal()) : std::nullopt,
          .descriptor_limit = original_descriptor_limit()};
}

/// Our end of a supervisor's socket. Closing it makes the supervisor kill its job and leave.
using SupervisorSocket = asio::posix::stream_descriptor;
using IdleSupervisors = std::vector<SupervisorSocket>;

/// One command's use of a supervisor.
struct SupervisorLink {
  SupervisorSocket socket;
  std::weak_ptr<IdleSupervisors> idle;
  MessageReader reader;
  std::string failure = "its supervisor was killed";

  void tell(MessageKind kind) {
    if (socket.is_open()) {
      send_message(socket.native_handle(), {kind});
    }
  }

  void hang_up() {
    asio::error_code ignored;
    socket.close(ignored);  // NOLINT(bugprone-unused-return-value): the same code again
  }

  Exit conclude(std::string_view body) {
    Exit exit = decode<Exit>(body);
    const auto others = idle.lock();
    if (others && others->size() < most_idle_supervisors && exit.error.empty()) {
      others->push_back(std::move(socket));
    }
    hang_up();
    return exit;
  }

  /// Absent while more is to come.
  std::optional<std::variant<Chunk, Exit>> take() {
    const auto message = reader.next();
    if (!message) {
      return socket.is_open() ? std::nullopt : std::optional(Exit{.error = failure});
    }
    if (message->kind == MessageKind::exit) {
      return conclude(message->body);
    }
    return Chunk{message->kind == MessageKind::err ? Stream::err : Stream::out, message->body};
  }
};

asio::awaitable<std::variant<Chunk, Exit>> next_from_supervisor(std::shared_ptr<SupervisorLink> conversation) {
  for (;;) {
    auto taken = conversation->take();
    if (taken) {
      co_return *std::move(taken);
    }

    // Waiting before every read keeps a job that prints without pause from starving the others.
    asio::error_code error;
    auto token = asio::redirect_error(asio::use_awaitable, error);
    co_await conversation->socket.async_wait(SupervisorSocket::wait_read, token);
    if (error || !conversation->reader.receive(conversation->socket.native_handle())) {
      conversation->hang_up();
    }
  }
}

class SupervisedProcess final : public Process {
 public:
  explicit SupervisedProcess(SupervisorLink conversation)
      : conversation_(std::make_shared<SupervisorLink>(std::move(conversation))) {}

  ~SupervisedProcess() override { conversation_->hang_up(); }

  asio::awaitable<std::variant<Chunk, Exit>> next() override { return next_from_supervisor(conversation_); }

  void terminate() override { conversation_->tell(MessageKind::terminate); }

  void kill() override { conversation_->tell(MessageKind::kill); }

 private:
  std::shared_ptr<SupervisorLink> conversation_;
};

/// The process that forks supervisors. It ends them all, and leaves, when its socket closes.
class ForkServerLink {
 public:
  explicit ForkServerLink(asio::io_context& context, SocketPair sockets = SocketPair::open())
      : loop_(context),
        child_(loop_, "/proc/self/exe", {"assay", std::string(supervisor_argument)}, sockets.theirs.get()),
        socket_(std::move(sockets.ours)) {}

  bool adopt(int socket, bool observe) {
    const std::string body = encode(observe);
    return send_message(socket_.get(), {MessageKind::adopt, body}, {&socket, 1});
  }

 private:
  UvLoop loop_;
  UvChild child_;
  Descriptor socket_;  ///< Last, so that it closes before `child_` is waited for.
};

class LocalExecutor final : public Executor {
 public:
  explicit LocalExecutor(asio::io_context& context) : context_(context) {}

  void get_ready() override {
    try {
      if (!fork_server_) {
        idle_->push_back(new_supervisor(true));
      }
    } catch (const std::exception&) {
      // The command meets the same fault, and reports it.
    }
  }

  std::unique_ptr<Process> start(Launch launch) override {
    SupervisorLink conversation{SupervisorSocket(context_), idle_};
    try {
      conversation.socket = hand_over(launch);
    } catch (const std::exception& error) {
      conversation.failure = error.what();
    }
    return std::make_unique<SupervisedProcess>(std::move(conversation));
  }

 private:
  SupervisorSocket hand_over(const Launch& launch) {
    const std::string order = encode(order_for(launch));
    const Message start{MessageKind::start, order};

    while (!idle_->empty()) {
      SupervisorSocket socket = std::move(idle_->back());
      idle_->pop_back();
      if (send_message(socket.native_handle(), start, launch.leases)) {
        return socket;
      }
    }

    // If a new one does not listen, the fork server has left the reason in its socket.
    SupervisorSocket socket = new_supervisor(launch.observe);
    send_message(socket.native_handle(), start, launch.leases);
    return socket;
  }

  SupervisorSocket new_supervisor(bool observe) {
    SocketPair sockets = SocketPair::open();
    if (!fork_server_ || !fork_server_->adopt(sockets.theirs.get(), observe)) {
      fork_server_.emplace(context_).adopt(sockets.theirs.get(), observe);
    }

    SupervisorSocket socket(context_, sockets.ours.get());
    sockets.ours.release();
    return socket;
  }

  asio::io_context& context_;
  std::optional<ForkServerLink> fork_server_;
  std::shared_ptr<IdleSupervisors> idle_ = std::make_shared<IdleSupervisors>();
};

}  // namespace

void raise_descriptor_limit() {
  original_descriptor_limit();
}

std::unique_ptr<Executor> make_local_executor(asio::io_context& context) {
  return std::make_unique<LocalExecutor>(context);
}

}  // namespace assay
