#include "stores/index/fault_guard.hpp"

#include <array>
#include <csignal>

namespace assay {
namespace {

thread_local sigjmp_buf* current_jump_target = nullptr;
std::array<struct sigaction, NSIG> earlier_actions{};

void on_fault(int signal, siginfo_t* info, void* /*context*/) {
  if (current_jump_target != nullptr) {
    abandon_guarded_call();
  }

  // Not ours. A real fault repeats when we return, now under the earlier action. One that was sent has to be resent.
  ::sigaction(signal, &earlier_actions[signal], nullptr);
  if (info->si_code <= 0) {
    static_cast<void>(::raise(signal));
  }
}

}  // namespace

void install_fault_handlers() {
  struct sigaction action{};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO | SA_NODEFER;  // The jump does not restore the signal mask.

  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE}) {
    struct sigaction earlier{};
    if (::sigaction(signal, &action, &earlier) == 0 && earlier.sa_sigaction != on_fault) {
      earlier_actions[signal] = earlier;
    }
  }
}

sigjmp_buf*& fault_jump_target() {
  return current_jump_target;
}

void abandon_guarded_call() {
  siglongjmp(*current_jump_target, 1);
}

}  // namespace assay
