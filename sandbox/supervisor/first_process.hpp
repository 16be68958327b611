// Starts a job's first process, under observation if that is wanted and can be had.
#pragma once

#include <sys/types.h>

#include <array>
#include <functional>
#include <string>

#include "sandbox/observer/tracer.hpp"
#include "sandbox/supervisor/messages.hpp"

namespace assay {

class FirstProcess {
 public:
  /// It leads a new process group, and writes to `streams`. `tracer` may be null. Throws `Error`.
  FirstProcess(Order order, std::array<int, 2> streams, Tracer* tracer);
  FirstProcess(const FirstProcess&) = delete;
  FirstProcess& operator=(const FirstProcess&) = delete;
  ~FirstProcess() = default;

  [[nodiscard]] pid_t id() const { return id_; }

  /// To be called once it has exited. Returns why it never became the job's program, or nothing if it did.
  [[nodiscard]] std::string conclude() const;

 private:
  bool start_observed(Tracer& tracer);
  void await_report();
  void spawn(bool observed);
  [[noreturn]] void become_job(bool observed);

  Order order_;
  std::array<int, 2> streams_;
  std::string folder_;
  Arguments plain_words_;
  std::vector<char*> plain_argv_;
  std::vector<char*> argv_;
  std::vector<char*> variables_;
  SocketPair link_ = SocketPair::open();  ///< To the process, until it runs the program.
  std::function<void()> spawn_observed_ = [this] { spawn(true); };
  pid_t id_ = 0;
  bool observed_ = false;
};

}  // namespace assay
