// Finds out whom the job talks to, and keeps the addresses that are not its own.
#pragma once

#include <sys/socket.h>

#include <map>
#include <set>
#include <string>
#include <vector>

#include "sandbox/observer/calls.hpp"
#include "sandbox/observer/file_calls.hpp"
#include "sandbox/observer/socket_table.hpp"

namespace assay {

class SocketCalls {
 public:
  explicit SocketCalls(FileCalls& files) : files_(files) {}

  /// Returns whether the call's result is needed. Throws `Error` if the call cannot be followed.
  bool on_entry(const Call& call, const CallRule& rule);

  /// `result` is negative for an error number.
  void on_result(pid_t thread, std::int64_t result);

  [[nodiscard]] std::vector<std::string> connections() const { return {connections_.begin(), connections_.end()}; }

 private:
  struct Peer {
    std::string name;
    std::optional<std::uint16_t> local_port;  ///< If it is an IP address of this machine.
  };

  struct Attempt {
    bool binds = false;
    bool sends = false;  ///< A datagram socket's `connect` does not.
    SocketIdentity socket;
    std::vector<Peer> peers;
  };

  std::optional<Peer> read_peer(pid_t thread, std::uint64_t address, std::uint64_t size, bool binding);
  std::vector<Peer> read_peers(const Call& call, const CallRule& rule);
  bool is_own(pid_t thread, const Peer& peer, Transport transport);

  FileCalls& files_;
  std::map<pid_t, Attempt> attempts_;
  std::set<std::uint64_t> own_sockets_;  ///< By inode.
  std::set<std::string> own_names_;      ///< Of Unix sockets.
  std::set<std::pair<Transport, std::string>> own_addresses_;
  std::set<std::string> connections_;
};

}  // namespace assay
