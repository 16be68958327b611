#include "tests/e2e/serve/client.hpp"

#include <netinet/in.h>
#include <sys/socket.h>

#include <array>

#include "support/clock.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "tests/harness/waiting.hpp"

namespace assay::test {

std::vector<ServerEvent> ServerReply::events() const {
  std::vector<ServerEvent> found;
  ServerEvent event;
  for (const std::string_view line : split(std::string_view(body).substr(0, body.rfind('\n') + 1), '\n')) {
    const std::string value(line.substr(line.find(' ') + 1));
    if (line.starts_with("event: ")) {
      event = {.name = value};
    } else if (line.starts_with("id: ")) {
      event.id = value;
    } else if (line.starts_with("data: ")) {
      found.push_back({event.name, event.id, Json::parse(value)});
    }
  }
  return found;
}

ServerConnection::ServerConnection(std::uint16_t port) : socket_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const timeval limit{.tv_sec = time_limit.count()};
  if (::setsockopt(socket_.get(), SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit) != 0 ||
      ::connect(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    throw_errno("cannot connect to port {}", port);
  }
}

void ServerConnection::send(std::string_view bytes) const {
  for (ssize_t sent = 0; sent >= 0 && sent < std::ssize(bytes);) {
    bytes.remove_prefix(static_cast<std::size_t>(sent));
    sent = ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
  }
}

ServerReply ServerConnection::await(std::string_view text) {
  for (const Stopwatch waited; received_.find(text) == std::string::npos;) {
    if (!receive() || waited.elapsed() > time_limit) {
      throw Error("the server never sent '{}', only: {}", text, received_);
    }
  }
  return reply();
}

ServerReply ServerConnection::finish() {
  for (const Stopwatch waited; receive();) {
    if (waited.elapsed() > time_limit) {
      throw Error("the server never ended its reply");
    }
  }
  return reply();
}

bool ServerConnection::receive() {
  std::array<char, 65536> buffer{};
  const ssize_t count = ::recv(socket_.get(), buffer.data(), buffer.size(), 0);
  if (count < 0 && errno != ECONNRESET) {
    throw_errno("cannot hear the server");
  }
  received_.append(buffer.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
  return count > 0;
}

ServerReply ServerConnection::reply() const {
  const std::size_t gap = received_.find("\r\n\r\n");
  if (gap == std::string::npos) {
    return {};
  }
  return {std::stoi(received_.substr(received_.find(' '), 4)), received_.substr(0, gap), received_.substr(gap + 4)};
}

}  // namespace assay::test
