// What passes between Assay and its supervisors, arriving over a socket in pieces of any size.
#include "sandbox/launch.hpp"
#include "sandbox/supervisor/messages.hpp"
#include "tests/fuzz/fuzzing.hpp"

namespace assay::test {

void fuzz(std::string_view input) {
  check_decoding<Order>(input);
  check_decoding<Exit>(input);

  FuzzedDataProvider choices = choices_from(input);
  const auto piece = choices.ConsumeIntegralInRange<std::size_t>(1, 300);
  std::string sent;
  while (choices.remaining_bytes() > 0) {
    const std::string body = choices.ConsumeRandomLengthString();
    sent += message_header(MessageKind::out, body.size()) + body;
  }

  const SocketPair sockets = SocketPair::open();
  MessageReader reader;
  std::string received;
  for (std::size_t start = 0; start < sent.size(); start += piece) {
    insist(send_bytes(sockets.theirs.get(), std::string_view(sent).substr(start, piece)));
    insist(reader.receive(sockets.ours.get()));

    while (const std::optional<Message> message = reader.next()) {
      received += message_header(message->kind, message->body.size());
      received += message->body;
    }
  }

  insist(received == sent);
}

}  // namespace assay::test
