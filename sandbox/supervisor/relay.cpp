#include "sandbox/supervisor/relay.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

namespace assay {
namespace {

/// A stream that has carried this much gets a pipe of this size, and is left to fill for a moment once we have emptied
/// it. Otherwise we would wake for each of its writes.
constexpr std::size_t bulk_pipe_size = 1 << 20;
constexpr std::chrono::microseconds bulk_rest{400};

/// A pseudo-terminal that passes output on unchanged.
std::optional<Pipe> open_job_terminal(TerminalSize size) {
  constexpr int flags = O_RDWR | O_NOCTTY | O_CLOEXEC;
  Descriptor master(::posix_openpt(flags));
  Descriptor slave(master && ::unlockpt(master.get()) == 0 ? ::ioctl(master.get(), TIOCGPTPEER, flags) : -1);
  termios settings{};
  if (!slave || ::tcgetattr(slave.get(), &settings) != 0) {
    return std::nullopt;
  }

  settings.c_oflag &= ~static_cast<tcflag_t>(OPOST);
  ::tcsetattr(slave.get(), TCSANOW, &settings);
  const winsize window{.ws_row = size.rows, .ws_col = size.columns};
  ::ioctl(slave.get(), TIOCSWINSZ, &window);
  return Pipe{std::move(master), std::move(slave)};
}

/// Where the system has no terminal to spare, the job loses only its colours.
Pipe open_job_stream(const std::optional<TerminalSize>& size) {
  auto terminal = size ? open_job_terminal(*size) : std::nullopt;
  Pipe pipe = terminal ? *std::move(terminal) : Pipe::open();
  ::fcntl(pipe.reader.get(), F_SETFL, O_NONBLOCK);
  return pipe;
}

}  // namespace

Relay::Relay(int socket, const std::optional<TerminalSize>& terminal)
    : socket_(socket),
      sources_{{{MessageKind::out, open_job_stream(terminal)}, {MessageKind::err, open_job_stream(terminal)}}} {}

std::array<int, 2> Relay::job_ends() const {
  return {sources_[0].pipe.writer.get(), sources_[1].pipe.writer.get()};
}

std::array<pollfd, 3> Relay::interests() const {
  const bool reading = unsent_.empty() && !resting_until_;
  return {{{.fd = reading ? sources_[0].pipe.reader.get() : -1, .events = POLLIN},
           {.fd = reading ? sources_[1].pipe.reader.get() : -1, .events = POLLIN},
           {.fd = unsent_.empty() ? -1 : socket_, .events = POLLOUT}}};
}

void Relay::advance(std::span<const pollfd, 3> ready) {
  if (resting_until_ && Instant::clock::now() >= *resting_until_) {
    resting_until_.reset();
  }
  if (ready[2].revents != 0) {
    send_what_fits();
  }

  for (const std::size_t index : {turn_, 1 - turn_}) {
    if (ready[index].revents != 0 && unsent_.empty() && fetch(sources_[index]) > 0) {
      send_what_fits();
      turn_ = unsent_.empty() ? 0 : 1 - index;
    }
  }
}

void Relay::drain() {
  send_bytes(socket_, unsent_);
  for (Source& source : sources_) {
    const int capacity = ::fcntl(source.pipe.reader.get(), F_GETPIPE_SZ);
    const std::size_t end = source.carried + (capacity > 0 ? static_cast<std::size_t>(capacity) : bulk_pipe_size);
    while (source.carried < end && fetch(source) > 0) {
      send_bytes(socket_, unsent_);
    }
  }
}

/// Reads one piece, and makes it the unsent message.
std::size_t Relay::fetch(Source& source) {
  const ssize_t result = ::read(source.pipe.reader.get(), &(*buffer_)[message_header_size], piece_size);
  if (result <= 0) {
    if (result == 0 || errno != EAGAIN) {
      source.pipe.reader.close();
    }
    return 0;
  }

  const auto count = static_cast<std::size_t>(result);
  std::ranges::copy(message_header(source.kind, count), buffer_->begin());
  unsent_ = {buffer_->data(), message_header_size + count};

  const bool was_small = source.carried < bulk_pipe_size;
  source.carried += count;
  if (was_small && source.carried >= bulk_pipe_size) {
    source.enlarged = ::fcntl(source.pipe.reader.get(), F_SETPIPE_SZ, bulk_pipe_size) > 0;
    const int room = bulk_pipe_size;
    ::setsockopt(socket_, SOL_SOCKET, SO_SNDBUF, &room, sizeof room);
  } else if (source.enlarged && count < piece_size) {
    resting_until_ = Instant::clock::now() + bulk_rest;
  }
  return count;
}

void Relay::send_what_fits() {
  const ssize_t sent = ::send(socket_, unsent_.data(), unsent_.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
  if (sent >= 0) {
    unsent_.remove_prefix(static_cast<std::size_t>(sent));
  } else if (errno == EPIPE || errno == ECONNRESET) {
    unsent_ = {};
  }
}

}  // namespace assay
