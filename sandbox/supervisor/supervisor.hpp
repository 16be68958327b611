// A supervisor runs one job after another, and sees each one's last process out before it reports the exit.
#pragma once

#include "sandbox/launch.hpp"

namespace assay {

/// Serves the socket until it closes. The result is this process's exit status: not zero if it may leave orphans.
int supervise(int socket);

/// Reports an exit, after making sure that no further job can be sent this way.
void send_last_exit(int socket, const Exit& exit);

}  // namespace assay
