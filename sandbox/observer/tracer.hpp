// Follows one job's process tree: it answers the filter's notifications and ptrace's stops, and lets the job go on.
#pragma once

#include <sys/types.h>

#include <string>

#include "sandbox/observation.hpp"
#include "sandbox/observer/file_calls.hpp"
#include "sandbox/observer/listener.hpp"
#include "sandbox/observer/other_tracers.hpp"
#include "sandbox/observer/socket_calls.hpp"

namespace assay {

class Tracer {
 public:
  Tracer(const std::string& workspace, GiveUp give_up);
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;

  ~Tracer() { stop_listening(); }

  /// Before `attach`: looks for the job's first program at an absolute path, as the job would, and says if it is there.
  bool probe(const std::string& path);

  /// Starts to trace a process that is under the filter, and all that it starts. Throws `Error`.
  void attach(pid_t process, Listener& listener);

  /// The observation is incomplete, for this reason unless there was an earlier one.
  void note_gap(std::string reason);

  /// For everything that `waitpid` reports.
  void on_wait(pid_t thread, int status);

  Observation finish();

 private:
  void stop_listening();
  bool on_call(const Call& call);
  bool on_filter_stop(pid_t thread);
  void on_call_stop(pid_t thread);
  void on_signal_stop(pid_t thread);
  void guarded(const auto& work);

  FileCalls files_;
  SocketCalls sockets_{files_};
  OtherTracers other_tracers_;
  Listener* listener_ = nullptr;  ///< Its thread shares all else with ours.
  Observation observation_;
};

}  // namespace assay
