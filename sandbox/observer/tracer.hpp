// Follows one job's process tree: it answers the filter's notifications and ptrace's stops, and lets the job go on.
#pragma once

#include <sys/types.h>

#include <string>

#include "sandbox/observation.hpp"
#include "sandbox/observer/file_calls.hpp"
#include "sandbox/observer/socket_calls.hpp"

namespace assay {

class Tracer {
 public:
  explicit Tracer(const std::string& workspace);

  /// Starts to trace a process that is under the filter, and all that it starts. Throws `Error`.
  void attach(pid_t process, int listener);

  /// The observation is incomplete, for this reason unless there was an earlier one.
  void note_gap(std::string reason);

  /// To be polled, and -1 if there is none.
  [[nodiscard]] int listener() const { return listener_; }

  void on_notification();

  /// For everything that `waitpid` reports.
  void on_wait(pid_t thread, int status);

  /// The job cannot work while it is traced, and must be killed.
  [[nodiscard]] bool is_in_the_way() const { return observation_.coverage == Observation::Coverage::needs_tracing; }

  Observation finish();

 private:
  bool on_call(const Call& call);
  bool on_filter_stop(pid_t thread);
  void on_result_stop(pid_t thread);
  void on_signal_stop(pid_t thread);
  void guarded(pid_t thread, const auto& work);

  FileCalls files_;
  SocketCalls sockets_{files_};
  int listener_ = -1;
  Observation observation_;
};

}  // namespace assay
