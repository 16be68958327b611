// A running `salloc` or `srun`, and its three streams. One thread at a time uses it, and blocks.
//
// It leads a session of its own, so no signal that is meant for Assay reaches it. If Assay dies, its input ends.
#pragma once

#include <sys/types.h>

#include <string>

#include "fleet/slurm/stop_request.hpp"
#include "jobs/job.hpp"

namespace assay {

/// The command ended before it had done its part. The message is its own last words.
class SlurmFailure : public Error {
 public:
  using Error::Error;
};

/// It has not ended, but nothing comes from it, as when its node has died and Slurm has yet to notice.
class SlurmSilence : public SlurmFailure {
 public:
  using SlurmFailure::SlurmFailure;
};

class SlurmCommand {
 public:
  /// The kernel sends it `orphan_signal`, unless that is zero, when the calling thread ends.
  SlurmCommand(Arguments argv, Duration longest_silence, int orphan_signal = 0);
  SlurmCommand(const SlurmCommand&) = delete;
  SlurmCommand& operator=(const SlurmCommand&) = delete;

  ~SlurmCommand() { end({}); }

  [[nodiscard]] const std::string& name() const { return name_; }

  [[nodiscard]] pid_t process() const { return process_; }

  /// These throw `SlurmFailure` if the command has ended, `SlurmSilence` if nothing moves for `longest_silence`, and
  /// `Interrupted` once for each request. After the last two it can still be used.
  void write(std::string_view bytes, const StopRequest& stop);
  std::string_view read(const StopRequest& stop);

  /// Skips all up to `marker`, and gives the rest of that line.
  std::string await_line(std::string_view marker, const StopRequest& stop);

  /// All that it prints. Throws `SlurmFailure` unless it exits with 0.
  std::string output(const StopRequest& stop);

  void close_input() { in_.close(); }

  /// Closes its input and waits for its exit. One that takes longer than `time limit`, or falls silent, is told to give
  /// up, or killed.
  void end(Duration time_limit);

 private:
  /// Waits until something can be read or written, and does it. False if time limit ran out first.
  bool exchange(std::string_view& unsent, const StopRequest* stop, Duration time_limit);
  void advance(std::string_view& unsent, const StopRequest& stop);
  bool drain_for(Duration time_limit, Duration longest_silence);
  [[noreturn]] void fail();

  std::string name_;
  pid_t process_ = 0;
  int wait_status_ = 0;
  Duration longest_silence_;
  Descriptor in_;
  Descriptor out_;
  Descriptor err_;
  std::string received_;
  std::string given_;
  std::string complaints_;
};

}  // namespace assay
