// HTTP by hand, so that a test can also be a slow or a rude client.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "support/descriptor.hpp"
#include "support/json.hpp"

namespace assay::test {

struct ServerEvent {
  std::string name;
  std::string id;
  Json data;
};

struct ServerReply {
  int status = 0;  ///< 0 if the server closed the connection without a word.
  std::string head;
  std::string body;

  [[nodiscard]] Json json() const { return Json::parse(body); }

  [[nodiscard]] std::string message() const { return json().at("error").at("message"); }

  /// The events that are whole.
  [[nodiscard]] std::vector<ServerEvent> events() const;
};

/// A connection to a port of 127.0.0.1.
class ServerConnection {
 public:
  explicit ServerConnection(std::uint16_t port);

  /// Stops quietly if the server has hung up.
  void send(std::string_view bytes) const;

  /// What has come by the time that it holds `text`.
  ServerReply await(std::string_view text);

  /// All that comes until the server hangs up.
  ServerReply finish();

 private:
  bool receive();
  [[nodiscard]] ServerReply reply() const;

  Descriptor socket_;
  std::string received_;
};

}  // namespace assay::test
