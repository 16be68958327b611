#include "sandbox/helper.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "sandbox/spawn.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

/// How often to look up from silent pipes, to see whether the helper has gone and left them to a daemon.
constexpr int helper_time_limit_ms = 50;

void collect_from(Descriptor& pipe, std::string& bytes) {
  std::array<char, 65536> buffer;  // NOLINT(*-member-init): the kernel fills it
  const std::size_t count = read_some(pipe.get(), buffer);
  bytes.append(buffer.data(), count);
  if (count == 0) {
    pipe.close();
  }
}

}  // namespace

Helper::Helper(const Program& program) : name_(printable(program.argv.at(0))), timeout_(program.timeout) {
  Pipe in = Pipe::open();
  Pipe out = Pipe::open();
  Pipe err = Pipe::open();
  process_ = spawn(program, {in.reader.get(), out.writer.get(), err.writer.get()});

  in_ = std::move(in.writer);
  out_ = std::move(out.reader);
  err_ = std::move(err.reader);
  ::fcntl(in_.get(), F_SETFL, O_NONBLOCK);
}

Helper::~Helper() {
  if (process_ != 0) {
    ::kill(process_, SIGKILL);
    TEMP_FAILURE_RETRY(::waitpid(process_, nullptr, 0));
  }
}

std::string Helper::ask(std::string_view input, const std::function<bool(std::string_view more)>& complete) {
  for (std::size_t shown = 0; out_;) {
    exchange(input, helper_time_limit_ms);
    if (complete(std::string_view(result_.out).substr(std::exchange(shown, result_.out.size())))) {
      return std::exchange(result_.out, {});
    }
  }
  throw Error("{} ended early: {}", name_, complaint_of(finish({}), " "));
}

ProgramResult Helper::finish(std::string_view input) {
  while (in_ || out_ || err_) {
    if (input.empty()) {
      in_.close();
    }
    const bool exited = has_exited();
    if (!exchange(input, exited ? 0 : helper_time_limit_ms) && exited) {
      break;
    }
  }

  // Its pipes close a moment before it can be reaped, or much earlier if it closed them itself.
  for (Duration pause{50}; !has_exited(); pause = std::min(2 * pause, Duration(10'000))) {
    std::this_thread::sleep_for(pause);
    exchange(input, 0);
  }
  return std::move(result_);
}

/// Moves whatever can be moved, and says whether there was anything.
bool Helper::exchange(std::string_view& input, int time_limit_ms) {
  if (timeout_ && age_.elapsed() > *timeout_) {
    throw Error("{} did not finish within {}", name_, format_duration(*timeout_));
  }
  if (input.empty() && !out_ && !err_) {
    return false;
  }

  std::array<pollfd, 3> pipes{{{.fd = input.empty() ? -1 : in_.get(), .events = POLLOUT},
                               {.fd = out_.get(), .events = POLLIN},
                               {.fd = err_.get(), .events = POLLIN}}};
  const auto ready = TEMP_FAILURE_RETRY(::poll(pipes.data(), pipes.size(), time_limit_ms));

  if (pipes[0].revents != 0) {
    const bool unread = (pipes[0].revents & POLLERR) != 0;
    const ssize_t written = unread ? std::ssize(input) : ::write(in_.get(), input.data(), input.size());
    input.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(written, 0)));
  }
  if (pipes[1].revents != 0) {
    collect_from(out_, result_.out);
  }
  if (pipes[2].revents != 0) {
    collect_from(err_, result_.err);
  }
  return ready > 0;
}

bool Helper::has_exited() {
  if (process_ == 0) {
    return true;
  }

  int status = 0;
  const bool may_wait = !timeout_ && !out_ && !err_ && !in_;
  const auto reaped = TEMP_FAILURE_RETRY(::waitpid(process_, &status, may_wait ? 0 : WNOHANG));
  if (reaped == 0) {
    return false;
  }

  process_ = 0;
  if (reaped < 0) {
    throw_errno("cannot wait for {}", name_);
  }
  result_.code = exit_code_of(status);
  return true;
}

}  // namespace assay
