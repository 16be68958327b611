// Hides the one effect that a listener has on a job.
//
// While a call waits for the listener, a signal can interrupt it, and a `stat` then fails with EINTR as it never does
// otherwise. But the job is traced, so the signal stops the thread before its handler runs. At that stop we change the
// call's verdict from "restart if the handler asks for it" to "restart".
#pragma once

#include <optional>

#include "sandbox/observer/calls.hpp"

namespace assay {

/// On arm64 the kernel has made up its mind before the stop.
#ifdef __x86_64__
inline constexpr bool can_restart_calls = true;
#else
inline constexpr bool can_restart_calls = false;
#endif

/// The call that a signal has interrupted in this stopped thread, if it could now fail with EINTR.
std::optional<Call> interrupted_call(pid_t thread);

void restart_interrupted_call(pid_t thread);

}  // namespace assay
