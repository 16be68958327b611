// Finds out where the job listens, whom else it talks to, and where it calls in vain.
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

  /// Fills in the three lists of addresses.
  void report(Observation& observation) const;

 private:
  struct Peer {
    std::string name;
    bool is_local = false;                    ///< So that `is_answered` can tell of it later.
    std::optional<std::uint16_t> local_port;  ///< If it is an IP address of this machine.
    bool had_receiver = false;                ///< For a datagram: somebody was there before the call.
  };

  struct Attempt {
    CallEffect effect = CallEffect::send_to;
    SocketIdentity socket;
    std::vector<Peer> peers;
  };

  static bool went_unanswered(pid_t thread, const SocketIdentity& socket, const Peer& peer, std::int64_t result);

  void note_listener(pid_t thread, const Attempt& attempt);
  std::optional<Peer> read_peer(pid_t thread, std::uint64_t address, std::uint64_t size, bool binding);
  std::vector<Peer> read_peers(const Call& call, const CallRule& rule);
  bool is_own(pid_t thread, const Peer& peer, Transport transport);

  FileCalls& files_;
  std::map<pid_t, Attempt> attempts_;
  std::set<std::uint64_t> own_sockets_;  ///< By inode.
  std::set<std::pair<Transport, std::string>> own_addresses_;
  std::set<std::string> listening_;
  std::set<std::string> connections_;
  std::set<std::string> unanswered_;
};

}  // namespace assay
