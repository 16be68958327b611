// Carries a job's two streams to Assay, one piece at a time: while a piece waits for room, the job is held back.
#pragma once

#include <poll.h>

#include <array>
#include <memory>
#include <optional>
#include <string_view>

#include "sandbox/supervisor/descendants.hpp"
#include "sandbox/supervisor/messages.hpp"
#include "support/descriptor.hpp"

namespace assay {

class Relay {
 public:
  Relay(int socket, const std::optional<TerminalSize>& terminal);

  /// The job's standard output and error. We keep them open too: the job ends with its processes, not with its pipes.
  [[nodiscard]] std::array<int, 2> job_ends() const;

  /// What to poll for the two streams, and then for room in the socket.
  [[nodiscard]] std::array<pollfd, 3> interests() const;

  /// When the interests change by themselves.
  [[nodiscard]] std::optional<Instant> deadline() const { return resting_until_; }

  /// Moves what `ready` says can be moved, and never waits.
  void advance(std::span<const pollfd, 3> ready);

  /// Sends what was written up to now. An outsider that goes on writing cannot keep us here.
  void drain();

 private:
  struct Source {
    MessageKind kind = MessageKind::out;
    Pipe pipe;
    std::size_t carried = 0;
    bool enlarged = false;
  };

  static constexpr std::size_t piece_size = 128 * 1024;
  using Buffer = std::array<char, message_header_size + piece_size>;

  std::size_t fetch(Source& source);
  void send_what_fits();

  int socket_;
  std::array<Source, 2> sources_;
  std::size_t turn_ = 0;  ///< The source to read first, so that neither starves.
  std::unique_ptr<Buffer> buffer_ = std::make_unique_for_overwrite<Buffer>();
  std::string_view unsent_;
  std::optional<Instant> resting_until_;
};

}  // namespace assay
