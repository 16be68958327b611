// A short-lived child of our own, such as git, that we talk to through pipes. It blocks, and works on any thread.
#pragma once

#include <sys/types.h>

#include <array>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "sandbox/program.hpp"
#include "support/descriptor.hpp"

namespace assay {

class Helper {
 public:
  /// Starts `program`, whose `input` is left to the caller. Throws `Error`.
  explicit Helper(const Program& program);
  Helper(const Helper&) = delete;
  Helper& operator=(const Helper&) = delete;

  /// Kills it if it still runs.
  ~Helper();

  /// Sends `input`, and returns what it prints until `complete` accepts that. Throws `Error` if it ends first.
  std::string ask(std::string_view input, const std::function<bool(std::string_view more)>& complete);

  /// Sends `input` and its end, and waits for the exit.
  ProgramResult finish(std::string_view input);

  /// Our end of its standard input.
  [[nodiscard]] int input() const { return in_.get(); }

 private:
  bool exchange(std::string_view& input, int time_limit_ms);
  bool has_exited();

  std::string name_;
  std::optional<Duration> timeout_;
  Stopwatch age_;
  pid_t process_ = 0;  ///< Zero once it has been reaped.
  Descriptor in_;
  Descriptor out_;
  Descriptor err_;
  ProgramResult result_;
};

}  // namespace assay
