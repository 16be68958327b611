#include "fleet/slurm/slurm_command.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "sandbox/environment.hpp"
#include "sandbox/program.hpp"
#include "sandbox/spawn.hpp"
#include "support/descriptor.hpp"
#include "support/diagnostics.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

/// With our variables, less those by which an outer allocation or step would steer Slurm's commands.
Program slurm_program(Arguments argv) {
  Environment environment = caller_environment();
  std::erase_if(environment, [](const auto& variable) {
    const std::string& name = variable.first;
    const bool finds_the_cluster = name.starts_with("SLURM_CONF") || name == "SLURM_CLUSTERS" || name == "SLURM_JWT";
    return name == "TMPDIR" || name.starts_with("SRUN_") || (name.starts_with("SLURM_") && !finds_the_cluster);
  });

  if (!find_program(argv.front(), search_path_of(environment))) {
    throw Error("Slurm's {} is not on the PATH", argv.front());
  }
  return {.argv = std::move(argv), .env = std::move(environment), .own_session = true};
}

constexpr Duration time_limit_for_last_words = std::chrono::seconds(2);

/// Time to tell the controller. After that, srun would wait half a minute for a node that may be dead.
constexpr Duration time_limit_after_signal = std::chrono::seconds(1);

/// It alone can give the allocation back.
constexpr Duration time_limit_with_salloc = std::chrono::seconds(30);

constexpr std::size_t longest_complaint = 1000;

void read_into(std::string& bytes, Descriptor& pipe) {
  const std::size_t had = bytes.size();
  bytes.resize(had + (16 << 10));
  bytes.resize(had + read_some(pipe.get(), std::span(bytes).subspan(had)));
  if (bytes.size() == had) {
    pipe.close();
  }
}

}  // namespace

SlurmCommand::SlurmCommand(Arguments argv, Duration longest_silence, int orphan_signal)
    : name_(argv.front()), longest_silence_(longest_silence) {
  Pipe in = Pipe::open();
  Pipe out = Pipe::open();
  Pipe err = Pipe::open();
  process_ =
      spawn(slurm_program(std::move(argv)), {in.reader.get(), out.writer.get(), err.writer.get()}, orphan_signal);

  in_ = std::move(in.writer);
  out_ = std::move(out.reader);
  err_ = std::move(err.reader);
  ::fcntl(in_.get(), F_SETFL, O_NONBLOCK);
}

bool SlurmCommand::exchange(std::string_view& unsent, const StopRequest* stop, Duration time_limit) {
  std::array<pollfd, 4> ends{{{unsent.empty() ? -1 : in_.get(), POLLOUT},
                              {out_.get(), POLLIN},
                              {err_.get(), POLLIN},
                              {stop != nullptr ? stop->descriptor() : -1, POLLIN}}};
  const int time_limit_ms = static_cast<int>(std::max<std::int64_t>(to_milliseconds(time_limit), 1));
  const bool timed_out = ::poll(ends.data(), ends.size(), time_limit_ms) == 0;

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
    throw SlurmSilence("it was silent for {}", format_duration(longest_silence_));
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

std::string SlurmCommand::output(const StopRequest& stop) {
  for (std::string_view nothing; out_;) {
    advance(nothing, stop);
  }

  std::string printed = std::exchange(received_, {});
  end(time_limit_for_last_words);
  if (wait_status_ != 0) {
    fail();
  }
  return printed;
}

/// Whether it closed its streams in that time, as it does when it exits.
bool SlurmCommand::drain_for(Duration time_limit, Duration longest_silence) {
  std::string_view nothing;
  for (const Stopwatch clock; (out_ || err_) && clock.elapsed() < time_limit; received_.clear()) {
    if (!exchange(nothing, nullptr, std::min(time_limit - clock.elapsed(), longest_silence))) {
      break;
    }
  }
  return !out_ && !err_;
}

void SlurmCommand::end(Duration time_limit) {
  if (process_ == 0) {
    return;
  }

  in_.close();
  if (!drain_for(time_limit, longest_silence_)) {
    ::kill(process_, SIGHUP);

    const Duration grace = name_ == "salloc" ? time_limit_with_salloc : time_limit_after_signal;
    if (!drain_for(grace, grace)) {
      ::kill(process_, SIGKILL);
    }
  }

  out_.close();
  err_.close();
  TEMP_FAILURE_RETRY(::waitpid(process_, &wait_status_, 0));
  process_ = 0;
}

void SlurmCommand::fail() {
  end(time_limit_for_last_words);

  std::string words;
  for (const std::string_view line : split(complaints_, '\n')) {
    words += (words.empty() ? "" : "; ") + printable(line);
  }
  throw SlurmFailure("{}", words.empty() ? name_ + " ended without a word" : words);
}

}  // namespace assay
