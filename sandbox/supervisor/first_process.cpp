#include "sandbox/supervisor/first_process.hpp"

#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>

#include "sandbox/observer/filtered_thread.hpp"
#include "sandbox/program.hpp"
#include "sandbox/supervisor/plain_command.hpp"
#include "support/descriptor.hpp"
#include "support/error.hpp"
#include "support/file_status.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

/// First that there is a new process, or that there could be none. After that, only what goes wrong.
struct StartReport {
  enum class Step : int { process, folder, program };

  Step step = Step::process;
  int error = 0;
  pid_t id = 0;
};

void send_start_report(int link, StartReport report) {
  ::send(link, &report, sizeof report, MSG_NOSIGNAL);
}

std::optional<StartReport> receive_start_report(int link, int flags) {
  StartReport report;
  const bool arrived = TEMP_FAILURE_RETRY(::recv(link, &report, sizeof report, flags)) == sizeof report;
  return arrived ? std::optional(report) : std::nullopt;
}

std::string_view search_path_in(const std::vector<std::string>& assignments) {
  constexpr std::string_view prefix = "PATH=";
  const auto found =
      std::ranges::find_if(assignments, [&](const std::string& each) { return each.starts_with(prefix); });
  return found == assignments.end() ? default_path : std::string_view(*found).substr(prefix.size());
}

/// Drops the leading folders that lack the program. It costs the observer far less to look there than to be asked.
std::string_view skip_vain_folders(std::string_view search_path, const std::string& program, Tracer& tracer) {
  for (std::size_t end = 0; search_path.starts_with('/') && (end = search_path.find(':')) != std::string_view::npos;) {
    if (tracer.probe(join_path(search_path.substr(0, end), program))) {
      break;
    }
    search_path.remove_prefix(end + 1);
  }
  return search_path;
}

}  // namespace

FirstProcess::FirstProcess(Order order, std::array<int, 2> streams, Tracer* tracer)
    : order_(std::move(order)),
      streams_(streams),
      folder_(join_path(order_.root, order_.dir)),
      plain_words_(words_of_plain_command(order_)),
      plain_argv_(as_exec_array(plain_words_)),
      argv_(as_exec_array(order_.argv)),
      variables_(as_exec_array(order_.assignments)) {
  if (order_.argv.empty()) {
    throw Error("there is no command to run");
  }

  // `execvpe` searches the `PATH` of the process that calls it.
  std::string_view search_path = search_path_in(order_.assignments);
  const std::string& program = plain_words_.empty() ? order_.argv.front() : plain_words_.front();
  if (tracer != nullptr && program.find('/') == std::string::npos) {
    search_path = skip_vain_folders(search_path, program, *tracer);
  }
  ::setenv("PATH", std::string(search_path).c_str(), 1);

  observed_ = tracer != nullptr && start_observed(*tracer);
  if (!observed_) {
    spawn(false);
    await_report();
  }
}

bool FirstProcess::start_observed(Tracer& tracer) {
  FilteredThread& thread = FilteredThread::instance();
  if (!thread.obstacle().empty()) {
    tracer.note_gap(thread.obstacle());
    return false;
  }

  thread.post(spawn_observed_);
  await_report();
  try {
    tracer.attach(id_, thread.listener());
  } catch (const Error& error) {
    // It has done nothing yet, so another can take its place.
    ::kill(id_, SIGKILL);
    ::waitpid(id_, nullptr, 0);
    thread.await_work();
    tracer.note_gap(error.what());
    return false;
  }

  write_all(link_.ours.get(), "!");
  return true;
}

void FirstProcess::await_report() {
  // We hold the other end too, so a process that is killed before it reports would leave us waiting.
  const timeval time_limit{.tv_sec = 60};
  ::setsockopt(link_.ours.get(), SOL_SOCKET, SO_RCVTIMEO, &time_limit, sizeof time_limit);

  const StartReport report = receive_start_report(link_.ours.get(), 0).value_or(StartReport{.error = ESRCH});
  if (report.error != 0) {
    throw SystemError(report.error, "cannot start a process");
  }
  id_ = report.id;
}

/// Copying our memory would cost a third as much as a whole trivial job. `posix_spawn` could not wait for the tracer.
void FirstProcess::spawn(bool observed) {
  const pid_t id = ::vfork();  // NOLINT(bugprone-unsafe-functions, cert-*)
  if (id == 0) {
    become_job(observed);
  }
  if (id < 0) {
    send_start_report(link_.theirs.get(), {.error = errno});
  }
}

/// In the new process, which shares our memory and may change none of it. Its input is /dev/null as ours is, and every
/// further descriptor of ours is close-on-exec.
void FirstProcess::become_job(bool observed) {
  ::setpgid(0, 0);
  ::close(link_.ours.get());
  send_start_report(link_.theirs.get(), {.id = ::getpid()});

  ::dup2(streams_[0], STDOUT_FILENO);
  ::dup2(streams_[1], STDERR_FILENO);
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = std::min<rlim_t>(order_.descriptor_limit, limit.rlim_max);
  ::setrlimit(RLIMIT_NOFILE, &limit);

  if (char traced = 0; observed && ::read(link_.theirs.get(), &traced, 1) != 1) {
    ::_exit(1);
  }
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);

  // The rest of the search for the program happens here, where an observer sees it.
  const bool entered = ::chdir(folder_.c_str()) == 0;
  if (entered && !plain_words_.empty()) {
    // If this fails, the shell is left to fail in its own words.
    ::execvpe(plain_argv_[0], plain_argv_.data(), variables_.data());
  }
  if (entered) {
    ::execvpe(argv_[0], argv_.data(), variables_.data());
  }
  send_start_report(link_.theirs.get(), {entered ? StartReport::Step::program : StartReport::Step::folder, errno});
  ::_exit(127);
}

std::string FirstProcess::conclude() const {
  if (observed_) {
    FilteredThread::instance().await_work();
  }

  const auto report = receive_start_report(link_.ours.get(), MSG_DONTWAIT);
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
