// Processes of the job that call ptrace themselves. A thread can have only one tracer, and that is us.
//
// A leak checker wants little: LeakSanitizer's child attaches to each thread of its parent, waits for it, reads its
// registers and detaches. We do those four things on its behalf. Its own calls fail, and we put in the right results.
// So no thread ever runs untraced, and nothing escapes.
//
// A debugger wants everything, so we detach from the thread that it asks for. That thread's calls on files still reach
// the listener, and its other held calls fail with ENOSYS. Without a listener all of them would, so there the
// debugger's own call is left to fail.
#pragma once

#include <sys/ptrace.h>
#include <sys/types.h>

#include <map>
#include <optional>
#include <set>

#include "sandbox/observer/calls.hpp"

namespace assay {

/// How a stopped thread is to go on.
struct Resumption {
  __ptrace_request request = PTRACE_CONT;
  long signal = 0;
};

class OtherTracers {
 public:
  /// At a `clone` that asks for an untraced child, as only leak checkers do. We trace the child all the same.
  void on_untraced_clone(const Call& call);

  /// At the stop before a `ptrace`. Throws `TracingConflict` if the call is a debugger's.
  void on_ptrace(const Call& call, bool has_listener);

  /// At the stops before and after any call. Each of a leak checker's calls has both.
  void on_call_entry(const Call& call);
  void on_call_result(pid_t thread);

  /// Ends every stop. The thread goes on now, or once another has no more need of its standing still.
  void resume(pid_t thread, Resumption resumption);

  void thread_ended(pid_t thread);

 private:
  /// A thread that another has asked for.
  struct Target {
    pid_t caller = 0;  ///< It stays stopped in its call until the target has stopped.
    bool for_debugger = false;
    std::optional<Resumption> held;  ///< Once it has stopped.
  };

  [[nodiscard]] bool is_leak_checker_of(pid_t caller, pid_t target) const;
  [[nodiscard]] bool is_waiting(pid_t caller) const;
  [[nodiscard]] bool is_holding(pid_t caller, pid_t target) const;

  void ask_to_stop(pid_t target, Target wanted);
  void let_go(pid_t target);
  std::optional<std::int64_t> act_for_leak_checker(const Call& call);

  std::set<pid_t> checked_processes_;    ///< Those that have asked for an untraced child.
  std::map<pid_t, Call> leak_checkers_;  ///< Each with its latest call.
  std::map<pid_t, Target> targets_;
  pid_t leaving_ = 0;  ///< It is stopped in PTRACE_TRACEME.
};

}  // namespace assay
