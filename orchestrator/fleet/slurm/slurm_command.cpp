#include "orchestrator/fleet/slurm/slurm_command.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "sandbox/environment.hpp"
#include "sandbox/helper.hpp"
#include "support/diagnostics.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

constexpr Duration patience_for_last_words = std::chrono::seconds(2);

/// Time to tell the controller. After that, srun would wait half a minute for a node that may be dead.
constexpr Duration patience_after_signal = std::chrono::seconds(1);

/// It alone can give the allocation back.
constexpr Duration patience_with_salloc = std::chrono::seconds(30);

constexpr std::size_t longest_complaint = 1000;

/// Runs between `fork` and `exec`, with every signal blocked.
[[noreturn]] void become_command(const char* file, char* const* argv, char* const* variables,
                                 const std::array<int, 3>& streams, int orphan_signal) {
  ::setsid();
  ::prctl(PR_SET_PDEATHSIG, orphan_signal);
  for (int stream = 0; const int source : streams) {
    ::dup2(source, stream++);
  }

  for (int signal = 1; signal < SIGRTMIN; ++signal) {
    std::signal(signal, SIG_DFL);
  }
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);

  ::execve(file, argv, variables);
  ::_exit(127);
}

pid_t spawn_command(Arguments argv, const std::array<int, 3>& streams, int orphan_signal) {
  const Environment environment = slurm_environment();
  const auto file = find_program(argv.front(), search_path_of(environment));
  if (!file) {
    throw Error("Slurm's {} is not on the PATH", argv.front());
  }

  std::vector<std::string> assignments = as_assignments(environment);
  const std::vector<char*> words = as_exec_array(argv);
  const std::vector<char*> variables = as_exec_array(assignments);

  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  const pid_t process = ::fork();
  if (process == 0) {
    become_command(file->c_str(), words.data(), variables.data(), streams, orphan_signal);
  }
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);

  if (process < 0) {
    throw_errno("cannot run {}", *file);
  }
  return process;
}

void read_into(std::string& bytes, Descriptor& pipe) {
  const std::size_t had = bytes.size();
  bytes.resize(had + (16 << 10));
  bytes.resize(had + read_some(pipe.get(), std::span(bytes).subspan(had)));
  if (bytes.size() == had) {
    pipe.close();
  }
}

}  // namespace

Environment slurm_environment() {
  Environment environment = caller_environment();
  std::erase_if(environment, [](const auto& variable) {
    const std::string& name = variable.first;
    const bool finds_the_cluster = name.starts_with("SLURM_CONF") || name == "SLURM_CLUSTERS" || name == "SLURM_JWT";
    return name == "TMPDIR" || (name.starts_with("SLURM_") && !finds_the_cluster);
  });
  return environment;
}

SlurmCommand::SlurmCommand(Arguments argv, int orphan_signal) : name_(argv.front()) {
  Pipe in = Pipe::open();
  Pipe out = Pipe::open();
  Pipe err = Pipe::open();
  process_ = spawn_command(std::move(argv), {in.reader.get(), out.writer.get(), err.writer.get()}, orphan_signal);

  in_ = std::move(in.writer);
  out_ = std::move(out.reader);
  err_ = std::move(err.reader);
  ::fcntl(in_.get(), F_SETFL, O_NONBLOCK);
}

bool SlurmCommand::exchange(std::string_view& unsent, const StopRequest* stop, std::optional<Duration> patience) {
  std::array<pollfd, 4> ends{{{unsent.empty() ? -1 : in_.get(), POLLOUT},
                              {out_.get(), POLLIN},
                              {err_.get(), POLLIN},
                              {stop != nullptr ? stop->descriptor() : -1, POLLIN}}};
  const int patience_ms = patience ? static_cast<int>(std::max<std::int64_t>(to_milliseconds(*patience), 1)) : -1;
  const bool timed_out = ::poll(ends.data(), ends.size(), patience_ms) == 0;

  if (ends[3].revents != 0) {
    stop->acknowledge();
    throw Interrupted();
  }
  if (ends[2].revents != 0) {
    const std::size_t had = complaints_.size();
    read_into(complaints_, err_);
    for (const std::string_view line : split(std::string_view(complaints_).substr(had), '\n')) {
      diagnose("{}", printable(line));
    }
    complaints_.erase(0, complaints_.size() - std::min(complaints_.size(), longest_complaint));
  }
  if (ends[1].revents != 0) {
    read_into(received_, out_);
  }
  if (ends[0].revents != 0) {
    const ssize_t written = ::write(in_.get(), unsent.data(), unsent.size());
    unsent.remove_prefix(std::max<ssize_t>(written, 0));
    if (written < 0 && errno != EAGAIN) {
      in_.close();
    }
  }
  return !timed_out;
}

void SlurmCommand::advance(std::string_view& unsent, const StopRequest& stop) {
  if (!out_ || (!in_ && !unsent.empty())) {
    fail();
  }

  if (!exchange(unsent, &stop, longest_silence_)) {
    end({});
    throw SlurmSilence("it was silent for {}", format_duration(longest_silence_.value_or(Duration())));
  }
}

void SlurmCommand::write(std::string_view bytes, const StopRequest& stop) {
  while (!bytes.empty()) {
    advance(bytes, stop);
  }
}

std::string_view SlurmCommand::read(const StopRequest& stop) {
  for (std::string_view nothing; received_.empty();) {
    advance(nothing, stop);
  }

  given_.clear();
  std::swap(given_, received_);
  return given_;
}

std::string SlurmCommand::await_line(std::string_view marker, const StopRequest& stop) {
  for (std::string_view nothing;; advance(nothing, stop)) {
    const std::size_t start = received_.find(marker);
    if (const std::size_t end = received_.find('\n', start); end != std::string::npos) {
      std::string line = received_.substr(start + marker.size(), end - start - marker.size());
      received_.erase(0, end + 1);
      return line;
    }
  }
}

/// Whether it closed its streams in that time, as it does when it exits.
bool SlurmCommand::drain_for(Duration patience) {
  std::string_view nothing;
  for (const Stopwatch clock; (out_ || err_) && clock.elapsed() < patience; received_.clear()) {
    exchange(nothing, nullptr, patience - clock.elapsed());
  }
  return !out_ && !err_;
}

void SlurmCommand::end(Duration patience) {
  if (process_ == 0) {
    return;
  }

  in_.close();
  if (!drain_for(patience)) {
    ::kill(process_, SIGHUP);

    if (!drain_for(name_ == "salloc" ? patience_with_salloc : patience_after_signal)) {
      ::kill(process_, SIGKILL);
    }
  }

  out_.close();
  err_.close();
  TEMP_FAILURE_RETRY(::waitpid(process_, nullptr, 0));
  process_ = 0;
}

void SlurmCommand::fail() {
  end(patience_for_last_words);

  std::string words;
  for (const std::string_view line : split(complaints_, '\n')) {
    words += (words.empty() ? "" : "; ") + printable(line);
  }
  throw SlurmFailure("{}", words.empty() ? name_ + " ended without a word" : words);
}

}  // namespace assay
