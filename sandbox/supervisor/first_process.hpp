// Starts a job's first process, under observation if that is wanted and can be had.
#pragma once

#include <sys/types.h>

#include <array>
#include <string>

#include "sandbox/observer/filter.hpp"
#include "sandbox/observer/tracer.hpp"
#include "sandbox/supervisor/messages.hpp"

namespace assay {

class FirstProcess {
 public:
  /// It leads a new process group, and writes to `streams`. `tracer` may be null. Throws `Error`.
  FirstProcess(Order order, std::array<int, 2> streams, Tracer* tracer);

  [[nodiscard]] pid_t id() const { return id_; }

  /// Once it has exited: why it never became the job's program. Empty if it did.
  [[nodiscard]] std::string failure() const;

 private:
  void start_plain();
  void start_observed(Interception interception, Tracer& tracer);
  void install_filter_and_wait(const sock_fprog& filter, Interception interception) const;
  [[noreturn]] void become_job();

  Order order_;
  std::array<int, 2> streams_;
  std::string folder_;
  std::vector<char*> argv_;
  std::vector<char*> variables_;
  SocketPair link_;  ///< To the process, until it runs the program.
  pid_t id_ = 0;
};

}  // namespace assay
