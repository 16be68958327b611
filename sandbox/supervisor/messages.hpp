// What Assay, the fork server and the supervisors say to each other over Unix sockets.
//
// A message is the size of its body in four bytes, its kind in one, and the body. A supervisor takes one `start` at a
// time and answers with any number of `out` and `err`, and one `exit`.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "jobs/job.hpp"
#include "support/descriptor.hpp"

namespace assay {

enum class MessageKind : std::uint8_t {
  adopt,  ///< To the fork server, with the socket for a new supervisor. The body says whether it will observe.
  start,  ///< An `Order`, with the leases.
  terminate,
  kill,
  out,
  err,
  exit,  ///< An `Exit`.
};

struct TerminalSize {
  std::uint16_t rows = 0;
  std::uint16_t columns = 0;

  static auto fields(auto& self, auto visit) { return visit(self.rows, self.columns); }
};

struct Order {
  Arguments argv;
  std::vector<std::string> assignments;
  std::string root;
  std::string dir;  ///< From the root.
  bool observe = false;
  std::optional<TerminalSize> terminal;
  std::uint64_t descriptor_limit = 0;

  static auto fields(auto& self, auto visit) {
    return visit(self.argv, self.assignments, self.root, self.dir, self.observe, self.terminal, self.descriptor_limit);
  }
};

struct Message {
  MessageKind kind = MessageKind::exit;
  std::string_view body;
};

inline constexpr std::size_t message_header_size = 5;

std::string message_header(MessageKind kind, std::size_t body_size);

/// Waits for room. Returns false if nobody listens any more.
bool send_bytes(int socket, std::string_view bytes, std::span<const int> descriptors = {});
bool send_message(int socket, const Message& message, std::span<const int> descriptors = {});

/// Both ends are close-on-exec.
struct SocketPair {
  Descriptor ours;
  Descriptor theirs;

  static SocketPair open();
};

/// Puts messages together from what a socket delivers. Its buffer grows only as far as the largest message.
class MessageReader {
 public:
  /// Takes what is there without waiting. Returns false once the other end has closed.
  bool receive(int socket);

  /// The next whole message, valid until the next `receive`.
  std::optional<Message> next();

  /// Those that have arrived so far.
  std::vector<Descriptor> take_descriptors() { return std::exchange(descriptors_, {}); }

 private:
  [[nodiscard]] std::size_t awaited_size() const;

  std::vector<char> buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::vector<Descriptor> descriptors_;
};

}  // namespace assay
