#include "orchestrator/schedule/readiness.hpp"

#include <asio/co_spawn.hpp>
#include <asio/detached.hpp>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

#include "support/descriptor.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

template <typename Address>
bool accepts_connection(int family, const Address& address) {
  const Descriptor socket(::socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) {
    return true;
  }

  // On loopback the answer is there at once.
  pollfd answer{.fd = socket.get(), .events = POLLOUT};
  return errno == EINPROGRESS && ::poll(&answer, 1, 5) == 1 && answer.revents == POLLOUT;
}

}  // namespace

bool port_is_open(std::uint16_t port) {
  const sockaddr_in version_4{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const sockaddr_in6 version_6{.sin6_family = AF_INET6, .sin6_port = htons(port), .sin6_addr = in6addr_loopback};
  return accepts_connection(AF_INET, version_4) || accepts_connection(AF_INET6, version_6);
}

Readiness::Readiness(Run& run, Task& task, const Service& service)
    : run_(run), task_(task), service_(service), wakeup_(run.context) {
  if (const auto* log = std::get_if<ReadyLog>(&service.ready)) {
    line_.emplace(log->pattern);
  }
  asio::co_spawn(run.context, watch(), asio::detached);
}

void Readiness::see(const Chunk& chunk) {
  if (line_ && !line_seen_ && line_->feed(chunk.stream, chunk.bytes)) {
    line_seen_ = true;
    wakeup_.notify();
  }
}

asio::awaitable<void> Readiness::close() {
  closing_ = true;
  wakeup_.notify();
  if (command_) {
    command_->kill();
  }

  while (watching_) {
    co_await task_.wakeup.wait();
  }
}

asio::awaitable<void> Readiness::watch() {
  Duration pause = std::chrono::milliseconds(2);
  bool ready = false;

  while (!ready && !closing_ && clock_.elapsed() < service_.timeout) {
    co_await wakeup_.wait_at_most(pause);
    pause = std::min<Duration>(2 * pause, std::chrono::milliseconds(100));
    if (!closing_ && task_.process) {
      ready = co_await probe();
    }
  }

  if (ready && !closing_) {
    task_.ready = true;
    run_.event_thread.send(ServiceReady{task_.index});
    for (const JobIndex user : task_.users) {
      run_.tasks[user].wakeup.notify();
    }
    if (run_.options.hands_services_over && task_.unfinished_users == 0) {
      Run::stop(task_, {JobState::passed, {}});
    }
  } else if (!closing_) {
    Run::stop(task_,
              {JobState::timed_out, fmt::format("it was not ready within {}", format_duration(service_.timeout))});
  }

  watching_ = false;
  task_.wakeup.notify();
}

asio::awaitable<bool> Readiness::probe() {
  bool ready = line_seen_ || !line_;
  if (const auto* port = std::get_if<ReadyPort>(&service_.ready)) {
    ready = port_is_open(port->number);
  } else if (const auto* command = std::get_if<ReadyCommand>(&service_.ready)) {
    ready = co_await command_passes(command->argv);
  }
  co_return ready;
}

asio::awaitable<bool> Readiness::command_passes(Arguments argv) {
  command_ = run_.executor.start({.job = &task_.job,
                                  .argv = std::move(argv),
                                  .root = run_.plan.root,
                                  .dir = task_.job.dir,
                                  .env = run_.options.environment(task_.job)});

  asio::steady_timer deadline(run_.context, service_.timeout - clock_.elapsed());
  deadline.async_wait([weak = std::weak_ptr(command_)](const std::error_code& /*cancelled*/) {
    if (const auto command = weak.lock()) {
      command->kill();
    }
  });

  const Exit exit = co_await exit_of(command_.get());
  command_.reset();
  co_return exit.error.empty() && exit.code == 0;
}

}  // namespace assay
