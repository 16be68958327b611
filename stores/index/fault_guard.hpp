// Survives a crash in C code that follows pointers into a damaged file.
#pragma once

#include <csetjmp>

namespace assay {

/// A fault outside a guarded call goes on to whatever handled it before.
void install_fault_handlers();

/// Where a fault on this thread returns to, if anywhere.
sigjmp_buf*& fault_jump_target();

/// Leaves the current guarded call as a fault would.
[[noreturn]] void abandon_guarded_call();

/// False if `call` faulted. A fault skips destructors, so `call` must own nothing and hold no lock.
template <typename Call>
bool call_guarded(const Call& call) {
  sigjmp_buf jump_target;
  if (sigsetjmp(jump_target, 0) != 0) {
    fault_jump_target() = nullptr;
    return false;
  }

  fault_jump_target() = &jump_target;
  call();
  fault_jump_target() = nullptr;
  return true;
}

}  // namespace assay
