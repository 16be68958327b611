// Starts a child process that is no job. `posix_spawn` will not do, as it cannot ask for a signal at its parent's
// death.
#pragma once

#include <sys/types.h>

#include <array>

#include "sandbox/program.hpp"

namespace assay {

/// The child has the three streams and no other descriptor, and signals as a new session has them. The kernel sends it
/// `orphan_signal`, unless that is zero, when this thread ends. Throws `SystemError` if it cannot be started.
pid_t spawn(const Program& program, const std::array<int, 3>& streams, int orphan_signal = 0);

}  // namespace assay
