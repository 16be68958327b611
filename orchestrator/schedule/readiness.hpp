// Finds out when a running service is ready, and stops it if that takes too long.
#pragma once

#include "jobs/problems/scanner.hpp"
#include "orchestrator/schedule/run.hpp"

namespace assay {

/// Whether something on this machine's loopback accepts connections on the port.
bool port_is_open(std::uint16_t port);

class Readiness {
 public:
  /// Starts watching.
  Readiness(Run& run, Task& task, const Service& service);

  void see(const Chunk& chunk);

  /// To be awaited once the service has ended, before this goes.
  asio::awaitable<void> close();

 private:
  asio::awaitable<void> watch();
  asio::awaitable<bool> probe();
  asio::awaitable<bool> command_passes(Arguments argv);

  Run& run_;
  Task& task_;
  const Service& service_;
  Stopwatch clock_;
  Wakeup wakeup_;
  std::optional<LineWatch> line_;
  std::shared_ptr<Process> command_;
  bool line_seen_ = false;
  bool closing_ = false;
  bool watching_ = true;
};

}  // namespace assay
