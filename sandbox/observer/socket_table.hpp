// The kernel's view of a thread's sockets, from /proc.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <vector>

namespace assay {

enum class Transport : std::uint8_t { tcp, udp, other };

struct SocketIdentity {
  Transport transport = Transport::other;
  std::uint64_t inode = 0;
};

SocketIdentity identify_socket(pid_t thread, int descriptor);

struct SocketRow {
  std::uint16_t port = 0;  ///< Its own.
  bool receives = false;   ///< From anybody: it listens, or it is for datagrams.
  std::uint64_t inode = 0;
};

/// All sockets of both IP versions in the thread's network namespace.
std::vector<SocketRow> read_socket_table(pid_t thread, Transport transport);

}  // namespace assay
