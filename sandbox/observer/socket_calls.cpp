#include "sandbox/observer/socket_calls.hpp"

#include <sys/uio.h>
#include <sys/un.h>

#include <algorithm>
#include <cstddef>

#include "sandbox/addresses.hpp"
#include "sandbox/observer/tracee.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

/// A connection that is still being made, or whose wait a signal has cut short, goes on in the background.
bool has_got_through(std::int64_t result) {
  constexpr int interrupted = 512;
  return result >= 0 || result == -EINPROGRESS || result == -EINTR || result == -interrupted;
}

/// Whether something is there to hear. On this machine a refusal comes at once, even if the call reports it only later,
/// and takes the socket out of the table.
bool has_receiver(pid_t thread, const SocketIdentity& socket, std::uint16_t port) {
  // In a container, the firewall leads the port of DNS to a resolver on some other.
  constexpr std::uint16_t name_service = 53;
  const auto hears = [&](const SocketRow& row) {
    return (row.receives && row.address.port == port) ||
           (socket.transport == Transport::tcp && row.inode == socket.inode);
  };
  return port == name_service || std::ranges::any_of(read_socket_table(thread, socket.transport), hears);
}

bool is_about_listening(CallEffect effect) {
  return effect == CallEffect::bind || effect == CallEffect::listen;
}

}  // namespace

bool SocketCalls::on_entry(const Call& call, const CallRule& rule) {
  Attempt attempt{.effect = rule.effect, .peers = read_peers(call, rule)};
  if (attempt.peers.empty() && rule.effect != CallEffect::listen) {
    return false;
  }

  attempt.socket = identify_socket(call.thread, call.integer(0));
  own_sockets_.insert(attempt.socket.inode);

  // Whoever listens now may have closed again by the time that the result is in.
  if (!is_about_listening(rule.effect)) {
    std::erase_if(attempt.peers, [&](const Peer& peer) {
      return connections_.contains(peer.name) || is_own(call.thread, peer, attempt.socket.transport);
    });
    if (attempt.peers.empty()) {
      return false;
    }

    for (Peer& peer : attempt.peers) {
      peer.had_receiver = attempt.socket.transport == Transport::udp && peer.local_port &&
                          has_receiver(call.thread, attempt.socket, *peer.local_port);
    }
  }

  attempts_[call.thread] = std::move(attempt);
  return true;
}

void SocketCalls::on_result(pid_t thread, std::int64_t result) {
  const auto entry = attempts_.extract(thread);
  if (!entry) {
    return;
  }

  const Attempt& attempt = entry.mapped();
  if (is_about_listening(attempt.effect)) {
    if (result == 0) {
      note_listener(thread, attempt);
    }
    return;
  }

  for (const Peer& peer : attempt.peers) {
    if (!is_own(thread, peer, attempt.socket.transport)) {
      (went_unanswered(thread, attempt.socket, peer, result) ? unanswered_ : connections_).insert(peer.name);
    }
  }
}

void SocketCalls::report(Observation& observation) const {
  observation.listening.assign(listening_.begin(), listening_.end());
  observation.connections.assign(connections_.begin(), connections_.end());

  // A job may poll until a server is up, or try `::1` before `127.0.0.1`.
  for (const std::string& address : unanswered_) {
    const auto is_meant = [&](const std::string& other) { return leads_to(address, other); };
    if (std::ranges::none_of(listening_, is_meant) && std::ranges::none_of(connections_, is_meant)) {
      observation.unanswered.push_back(address);
    }
  }
}

bool SocketCalls::went_unanswered(pid_t thread, const SocketIdentity& socket, const Peer& peer, std::int64_t result) {
  if (!peer.is_local) {
    return false;
  }
  if (!has_got_through(result)) {
    return result == -ECONNREFUSED || result == -ENOENT || !is_answered(peer.name);
  }

  const bool in_doubt = socket.transport == Transport::tcp ? result < 0 : socket.transport == Transport::udp;
  return in_doubt && peer.local_port && !peer.had_receiver && !has_receiver(thread, socket, *peer.local_port);
}

void SocketCalls::note_listener(pid_t thread, const Attempt& attempt) {
  const Transport transport = attempt.socket.transport;
  if (transport == Transport::other) {
    for (const Peer& peer : attempt.peers) {
      if (peer.is_local && !peer.local_port) {
        listening_.insert(peer.name);
      }
    }
  } else if (transport == Transport::udp || attempt.effect == CallEffect::listen) {
    // The kernel may have chosen the port.
    for (const SocketRow& row : read_socket_table(thread, transport)) {
      if (row.inode == attempt.socket.inode) {
        listening_.insert(row.address.text());
      }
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
  if (const auto ip = IpAddress::from_socket_address(reinterpret_cast<const sockaddr&>(storage))) {
    return ip->is_local() ? Peer{ip->text(), true, ip->port} : Peer{ip->text()};
  }
  if (family != AF_UNIX) {
    return Peer{fmt::format("an address of family {}", family)};
  }

  const auto path =
      std::string_view(bytes.data(), bytes.size()).substr(std::min(offsetof(sockaddr_un, sun_path), bytes.size()));
  if (path.empty() || path.front() == '\0') {
    return Peer{"@" + printable(path.substr(path.empty() ? 0 : 1)), true};
  }
  const std::string_view given = path.substr(0, path.find('\0'));
  return Peer{files_.record_socket(thread, given, binding).value_or(std::string(given)), true};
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
    return !peer.local_port && listening_.contains(peer.name);
  }
  if (own_addresses_.contains({transport, peer.name})) {
    return true;
  }

  auto receivers = read_socket_table(thread, transport);
  std::erase_if(receivers, [&](const SocketRow& row) { return !row.receives || row.address.port != peer.local_port; });
  const auto is_ours = [&](const SocketRow& row) { return own_sockets_.contains(row.inode); };
  if (receivers.empty() || !std::ranges::all_of(receivers, is_ours)) {
    return false;
  }
  own_addresses_.emplace(transport, peer.name);
  return true;
}

}  // namespace assay
