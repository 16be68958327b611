// The kernel's view of a thread's sockets, from /proc.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <vector>

#include "sandbox/observer/ip_address.hpp"

namespace assay {

enum class Transport : std::uint8_t { tcp, udp, other };

struct SocketIdentity {
  Transport transport = Transport::other;
  std::uint64_t inode = 0;
};

SocketIdentity identify_socket(pid_t thread, int descriptor);

struct SocketRow {
  IpAddress address;      ///< Its own.
  bool receives = false;  ///< From anybody: it listens, or it is for datagrams.
  std::uint64_t inode = 0;
};

/// All sockets of both IP versions in the thread's network namespace.
std::vector<SocketRow> read_socket_table(pid_t thread, Transport transport);

/// The names at which Unix sockets receive from anybody, in the network namespace of this entry of /proc.
std::vector<std::string> read_unix_listeners(const std::string& process);

}  // namespace assay
