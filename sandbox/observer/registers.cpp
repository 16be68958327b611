#include "sandbox/observer/registers.hpp"

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

namespace assay {
namespace {

enum class CallRegister : std::uint8_t { first_argument, result };

void set_call_register(pid_t thread, [[maybe_unused]] CallRegister which, std::uint64_t value) {
  user_regs_struct registers{};
  iovec place{&registers, sizeof registers};
  if (::ptrace(PTRACE_GETREGSET, thread, NT_PRSTATUS, &place) != 0) {
    return;
  }

#ifdef __x86_64__
  (which == CallRegister::result ? registers.rax : registers.rdi) = value;
#else
  registers.regs[0] = value;
#endif
  ::ptrace(PTRACE_SETREGSET, thread, NT_PRSTATUS, &place);
}

}  // namespace

void set_first_argument(pid_t thread, std::uint64_t value) {
  set_call_register(thread, CallRegister::first_argument, value);
}

void set_call_result(pid_t thread, std::int64_t result) {
  set_call_register(thread, CallRegister::result, static_cast<std::uint64_t>(result));
}

}  // namespace assay
