#include "sandbox/observer/ip_address.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <ifaddrs.h>
#include <netinet/in.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "support/text.hpp"

namespace assay {
namespace {

constexpr std::size_t version_4_offset = 12;
constexpr IpAddress::Host any_version_4_host{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};
constexpr IpAddress::Host any_version_6_host{};
constexpr IpAddress::Host version_6_loopback{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1};

bool is_version_4(const IpAddress::Host& host) {
  return std::equal(host.begin(), host.begin() + version_4_offset, any_version_4_host.begin());
}

bool is_any_host(const IpAddress::Host& host) {
  return host == any_version_4_host || host == any_version_6_host;
}

bool is_host_of_an_interface(const IpAddress::Host& host) {
  ifaddrs* first = nullptr;
  if (::getifaddrs(&first) != 0) {
    return false;
  }

  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> list(first, ::freeifaddrs);
  for (const ifaddrs* each = first; each != nullptr; each = each->ifa_next) {
    const auto address = each->ifa_addr == nullptr ? std::nullopt : IpAddress::from_socket_address(*each->ifa_addr);
    if (address && address->host == host) {
      return true;
    }
  }
  return false;
}

}  // namespace

IpAddress IpAddress::from_bytes(const void* bytes, std::size_t size, std::uint16_t port) {
  IpAddress address{any_version_4_host, port};
  std::memcpy(&address.host.at(address.host.size() - size), bytes, size);
  return address;
}

std::optional<IpAddress> IpAddress::from_socket_address(const sockaddr& address) {
  if (address.sa_family == AF_INET) {
    const auto& four = reinterpret_cast<const sockaddr_in&>(address);
    return from_bytes(&four.sin_addr, sizeof four.sin_addr, ntohs(four.sin_port));
  }
  if (address.sa_family == AF_INET6) {
    const auto& six = reinterpret_cast<const sockaddr_in6&>(address);
    return from_bytes(&six.sin6_addr, sizeof six.sin6_addr, ntohs(six.sin6_port));
  }
  return std::nullopt;
}

std::optional<IpAddress> IpAddress::parse(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  const auto port = colon == std::string_view::npos ? std::nullopt : whole_number(text.substr(colon + 1), UINT16_MAX);
  if (!port) {
    return std::nullopt;
  }

  const std::string_view name = text.substr(0, colon);
  const bool is_six = name.starts_with('[') && name.ends_with(']');
  const std::string bare(is_six ? name.substr(1, name.size() - 2) : name);
  Host bytes{};
  if (::inet_pton(is_six ? AF_INET6 : AF_INET, bare.c_str(), bytes.data()) != 1) {
    return std::nullopt;
  }
  return from_bytes(bytes.data(), is_six ? sizeof(in6_addr) : sizeof(in_addr), static_cast<std::uint16_t>(*port));
}

std::string IpAddress::text() const {
  std::array<char, INET6_ADDRSTRLEN> name{};
  if (is_version_4(host)) {
    return fmt::format("{}:{}", ::inet_ntop(AF_INET, &host[version_4_offset], name.data(), name.size()), port);
  }
  return fmt::format("[{}]:{}", ::inet_ntop(AF_INET6, host.data(), name.data(), name.size()), port);
}

bool IpAddress::is_local() const {
  const bool is_loopback = is_version_4(host) ? host[version_4_offset] == IN_LOOPBACKNET : host == version_6_loopback;
  return is_loopback || is_any_host(host) || is_host_of_an_interface(host);
}

bool IpAddress::takes_calls_to(const IpAddress& called) const {
  // A socket on `::` takes version 4 too, unless it has an option that cannot be seen from outside.
  const bool is_same_version = is_version_4(host) == is_version_4(called.host);
  return port == called.port && (host == called.host || host == any_version_6_host ||
                                 (is_same_version && (is_any_host(host) || is_any_host(called.host))));
}

}  // namespace assay
