#include "sandbox/observer/restart.hpp"

#include <sys/ptrace.h>
#include <sys/user.h>

#include <cstddef>

namespace assay {

#ifdef __x86_64__

// ERESTARTSYS and ERESTARTNOINTR, which only the kernel and a tracer ever see.
constexpr long restart_if_asked = -512;
constexpr long restart_always = -513;

std::optional<Call> interrupted_call(pid_t thread) {
  constexpr unsigned long long native_code_segment = 0x33;
  user_regs_struct registers{};
  if (::ptrace(PTRACE_GETREGS, thread, nullptr, &registers) != 0 || registers.cs != native_code_segment ||
      static_cast<long>(registers.rax) != restart_if_asked) {
    return std::nullopt;
  }
  return Call{thread,
              static_cast<int>(registers.orig_rax),
              {registers.rdi, registers.rsi, registers.rdx, registers.r10, registers.r8, registers.r9}};
}

void restart_interrupted_call(pid_t thread) {
  ::ptrace(PTRACE_POKEUSER, thread, offsetof(user_regs_struct, rax), restart_always);
}

#else

std::optional<Call> interrupted_call(pid_t /*thread*/) {
  return std::nullopt;
}

void restart_interrupted_call(pid_t /*thread*/) {}

#endif

}  // namespace assay
