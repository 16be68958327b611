#include "sandbox/supervisor/first_process.hpp"

#include <poll.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "sandbox/helper.hpp"
#include "support/error.hpp"
#include "support/file_status.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

/// What the new process tells us.
struct StartReport {
  enum class Step : int { filter, folder, program };

  Step step = Step::filter;
  int error = 0;
  int listener = -1;
};

void send_start_report(int link, StartReport report) {
  [[maybe_unused]] const ssize_t count = ::write(link, &report, sizeof report);
}

std::optional<StartReport> receive_start_report(int link, int patience_ms) {
  StartReport report;
  pollfd ready{.fd = link, .events = POLLIN};
  const bool arrived = ::poll(&ready, 1, patience_ms) > 0 && ::read(link, &report, sizeof report) == sizeof report;
  return arrived ? std::optional(report) : std::nullopt;
}

/// With `share_descriptors`, whatever the child opens is ours too, until it takes a table of its own.
pid_t fork_job(bool share_descriptors) {
  const auto id = share_descriptors ? static_cast<pid_t>(::syscall(SYS_clone, CLONE_FILES | SIGCHLD, 0, 0, 0, 0)) : ::fork();
  if (id < 0) {
    throw_errno("cannot start a process");
  }

  // Both sides make the group, so that it is there whichever runs first.
  ::setpgid(id, id);
  return id;
}

}  // namespace

FirstProcess::FirstProcess(Order order, std::array<int, 2> streams, Tracer* tracer)
    : order_(std::move(order)),
      streams_(streams),
      folder_(join_path(order_.root, order_.dir)),
      argv_(as_exec_array(order_.argv)),
      variables_(as_exec_array(order_.assignments)) {
  if (order_.argv.empty()) {
    throw Error("there is no command to run");
  }

  // Until a process runs the job's program it has done nothing, and can be dropped for another way.
  std::string obstacle;
  for (const Interception interception : tracer != nullptr ? interceptions() : std::span<const Interception>()) {
    try {
      start_observed(interception, *tracer);
      return;
    } catch (const Error& error) {
      obstacle = error.what();
    }
    if (id_ > 0) {
      ::kill(id_, SIGKILL);
      ::waitpid(std::exchange(id_, 0), nullptr, __WALL);
    }
  }

  if (tracer != nullptr) {
    tracer->note_gap(obstacle);
  }
  start_plain();
}

void FirstProcess::start_plain() {
  link_ = SocketPair::open();
  id_ = fork_job(false);
  if (id_ == 0) {
    become_job();
  }
}

void FirstProcess::start_observed(Interception interception, Tracer& tracer) {
  const sock_fprog& filter = filter_for(interception);
  link_ = SocketPair::open();
  id_ = fork_job(interception == Interception::notification);
  if (id_ == 0) {
    install_filter_and_wait(filter, interception);
    become_job();
  }

  constexpr int patience_ms = 20'000;
  const StartReport report = receive_start_report(link_.ours.get(), patience_ms).value_or(StartReport{.error = ESRCH});
  Descriptor listener(report.listener);
  if (report.error != 0) {
    throw SystemError(report.error, "seccomp filters are not available");
  }

  tracer.attach(id_, std::move(listener));
  write_all(link_.ours.get(), "!");
}

/// In the new process. It may make no filtered call until we are there to answer.
void FirstProcess::install_filter_and_wait(const sock_fprog& filter, Interception interception) const {
  const int result = install_filter(filter, interception);
  StartReport report{.error = result < 0 ? errno : 0};
  if (result >= 0 && interception == Interception::notification) {
    report.listener = result;
    report.error = ::close_range(result, result, CLOSE_RANGE_UNSHARE) == 0 ? 0 : errno;
  }
  send_start_report(link_.theirs.get(), report);

  if (report.error != 0) {
    ::_exit(1);
  }
  ::close(link_.ours.get());
  if (char go = 0; ::read(link_.theirs.get(), &go, 1) != 1) {
    ::_exit(1);
  }
}

/// In the new process. Its input is /dev/null as ours is, and every further descriptor of ours is close-on-exec.
void FirstProcess::become_job() {
  ::dup2(streams_[0], STDOUT_FILENO);
  ::dup2(streams_[1], STDERR_FILENO);

  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = std::min<rlim_t>(order_.descriptor_limit, limit.rlim_max);
  ::setrlimit(RLIMIT_NOFILE, &limit);

  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);

  const bool entered = ::chdir(folder_.c_str()) == 0;
  if (entered) {
    // The search for the program happens here, where an observer sees the places in which it was missing.
    environ = variables_.data();
    ::execvp(argv_[0], argv_.data());
  }
  send_start_report(link_.theirs.get(), {entered ? StartReport::Step::program : StartReport::Step::folder, errno});
  ::_exit(127);
}

std::string FirstProcess::failure() const {
  const auto report = receive_start_report(link_.ours.get(), 0);
  if (!report) {
    return {};
  }
  if (report->step == StartReport::Step::folder) {
    return SystemError(report->error, "cannot enter " + printable(order_.dir.empty() ? folder_ : order_.dir)).what();
  }

  const std::string& name = order_.argv.front();
  const bool searched = name.find('/') == std::string::npos;
  if (report->error == ENOENT && searched) {
    return fmt::format("cannot run {}: it is not on PATH", printable(name));
  }
  if (report->error == ENOENT && status_of(join_path(folder_, name)).kind == FileKind::file) {
    return fmt::format("cannot run {}: the interpreter that it names does not exist", printable(name));
  }
  return SystemError(report->error, "cannot run " + printable(name)).what();
}

}  // namespace assay
