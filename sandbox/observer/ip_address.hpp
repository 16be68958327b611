// An IP address with its port, in either version.
#pragma once

#include <sys/socket.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace assay {

struct IpAddress {
  using Host = std::array<std::uint8_t, 16>;

  Host host{};  ///< One of version 4 is mapped into version 6, as `::ffff:127.0.0.1`.
  std::uint16_t port = 0;

  /// From 4 or 16 bytes in network order.
  static IpAddress from_bytes(const void* bytes, std::size_t size, std::uint16_t port);

  /// Absent for another family.
  static std::optional<IpAddress> from_socket_address(const sockaddr& address);

  /// Reads what `text` gives.
  static std::optional<IpAddress> parse(std::string_view text);

  /// `127.0.0.1:80` or `[::1]:80`.
  [[nodiscard]] std::string text() const;

  /// Whether it is one of this machine's.
  [[nodiscard]] bool is_local() const;

  /// Whether a socket that is bound here may get what is sent to a local address.
  [[nodiscard]] bool takes_calls_to(const IpAddress& called) const;
};

}  // namespace assay
