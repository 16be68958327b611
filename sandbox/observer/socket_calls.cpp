#include "sandbox/observer/socket_calls.hpp"

#include <netdb.h>
#include <netinet/in.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>

#include <algorithm>
#include <array>
#include <cstddef>

#include "sandbox/observer/tracee.hpp"
#include "support/descriptor.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

/// Both IP versions keep it in the same place.
in_port_t& port_field(sockaddr_storage& address) {
  return reinterpret_cast<sockaddr_in&>(address).sin_port;
}

std::string internet_name(sockaddr_storage address) {
  std::array<char, NI_MAXHOST> host{};
  ::getnameinfo(reinterpret_cast<sockaddr*>(&address), sizeof address, host.data(), host.size(), nullptr, 0,
                NI_NUMERICHOST);
  const std::string name = host.data();
  return fmt::format("{}:{}", address.ss_family == AF_INET6 ? "[" + name + "]" : name, ntohs(port_field(address)));
}

/// Only an address of this machine can be bound.
bool is_local_address(sockaddr_storage address) {
  port_field(address) = 0;
  const Descriptor probe(::socket(address.ss_family, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  return probe && ::bind(probe.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0;
}

/// A connection that is still being made, or whose wait a signal has cut short, goes on in the background.
bool has_got_through(std::int64_t result) {
  constexpr int interrupted = 512;
  return result >= 0 || result == -EINPROGRESS || result == -EINTR || result == -interrupted;
}

/// Whether nothing was there to hear. On this machine a refusal comes at once, even if the call reports it only later,
/// and takes the socket out of the table.
bool went_unheard(pid_t thread, const SocketIdentity& socket, std::uint16_t port) {
  // In a container, the firewall leads the port of DNS to a resolver on some other.
  constexpr std::uint16_t name_service = 53;
  const auto heard = [&](const SocketRow& row) {
    return (row.receives && row.port == port) || (socket.transport == Transport::tcp && row.inode == socket.inode);
  };
  return port != name_service && std::ranges::none_of(read_socket_table(thread, socket.transport), heard);
}

}  // namespace

bool SocketCalls::on_entry(const Call& call, const CallRule& rule) {
  Attempt attempt{.binds = rule.effect == CallEffect::bind, .sends = call.number != SYS_connect};
  attempt.peers = read_peers(call, rule);
  if (attempt.peers.empty() && rule.effect != CallEffect::listen) {
    return false;
  }

  attempt.socket = identify_socket(call.thread, call.integer(0));
  own_sockets_.insert(attempt.socket.inode);

  // A listener of the job's own may have closed again by the time that the result is in.
  std::erase_if(attempt.peers, [&](const Peer& peer) {
    return attempt.binds ? peer.local_port.has_value()
                         : connections_.contains(peer.name) || is_own(call.thread, peer, attempt.socket.transport);
  });
  const bool open_question = !attempt.peers.empty();
  attempts_[call.thread] = std::move(attempt);
  return open_question;
}

void SocketCalls::on_result(pid_t thread, std::int64_t result) {
  const auto entry = attempts_.extract(thread);
  if (!entry || !has_got_through(result)) {
    return;
  }

  const Attempt& attempt = entry.mapped();
  const Transport transport = attempt.socket.transport;
  const bool in_doubt = transport == Transport::tcp ? result < 0 : transport == Transport::udp && !attempt.sends;
  for (const Peer& peer : attempt.peers) {
    if (attempt.binds) {
      own_names_.insert(peer.name);
    } else if (!is_own(thread, peer, transport) &&
               !(in_doubt && peer.local_port && went_unheard(thread, attempt.socket, *peer.local_port))) {
      connections_.insert(peer.name);
    }
  }
}

/// Absent if there is no address, or if it is the kernel's.
std::optional<SocketCalls::Peer> SocketCalls::read_peer(pid_t thread, std::uint64_t address, std::uint64_t size,
                                                        bool binding) {
  sockaddr_storage storage{};
  const std::span bytes(reinterpret_cast<char*>(&storage),
                        std::min<std::size_t>(static_cast<socklen_t>(size), sizeof storage));
  if (address == 0 || !read_tracee_bytes(thread, address, bytes)) {
    return std::nullopt;
  }

  const int family = storage.ss_family;
  if (family == AF_UNSPEC || family == AF_NETLINK || family == AF_ALG) {
    return std::nullopt;
  }
  if (family == AF_INET || family == AF_INET6) {
    const bool local = is_local_address(storage);
    return Peer{internet_name(storage), local ? std::optional(ntohs(port_field(storage))) : std::nullopt};
  }
  if (family != AF_UNIX) {
    return Peer{fmt::format("an address of family {}", family)};
  }

  const auto path =
      std::string_view(bytes.data(), bytes.size()).substr(std::min(offsetof(sockaddr_un, sun_path), bytes.size()));
  if (path.empty() || path.front() == '\0') {
    return Peer{"@" + printable(path.substr(path.empty() ? 0 : 1))};
  }
  const std::string_view given = path.substr(0, path.find('\0'));
  return Peer{files_.record_socket(thread, given, binding).value_or(std::string(given))};
}

std::vector<SocketCalls::Peer> SocketCalls::read_peers(const Call& call, const CallRule& rule) {
  std::vector<Peer> peers;
  const auto add = [&](std::uint64_t address, std::uint64_t size) {
    if (auto peer = read_peer(call.thread, address, size, rule.effect == CallEffect::bind)) {
      peers.push_back(*std::move(peer));
    }
  };

  if (rule.detail != no_argument) {
    add(call.argument(rule.detail), call.argument(rule.detail + 1));
  } else if (rule.effect != CallEffect::listen) {
    const auto count = rule.effect == CallEffect::send_message ? 1 : std::min<unsigned>(call.integer(2), UIO_MAXIOV);
    for (unsigned at = 0; at < count; ++at) {
      if (const auto message = read_tracee_value<msghdr>(call.thread, call.argument(1) + (at * sizeof(mmsghdr)))) {
        add(reinterpret_cast<std::uint64_t>(message->msg_name), message->msg_namelen);
      }
    }
  }
  return peers;
}

bool SocketCalls::is_own(pid_t thread, const Peer& peer, Transport transport) {
  if (!peer.local_port || transport == Transport::other) {
    return own_names_.contains(peer.name);
  }
  if (own_addresses_.contains({transport, peer.name})) {
    return true;
  }

  auto receivers = read_socket_table(thread, transport);
  std::erase_if(receivers, [&](const SocketRow& row) { return !row.receives || row.port != peer.local_port; });
  const auto is_ours = [&](const SocketRow& row) { return own_sockets_.contains(row.inode); };
  if (receivers.empty() || !std::ranges::all_of(receivers, is_ours)) {
    return false;
  }
  own_addresses_.emplace(transport, peer.name);
  return true;
}

}  // namespace assay
