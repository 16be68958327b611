// The step that lasts as long as the run, and leaves the node as it was found.

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "orchestrator/fleet/node/graft.hpp"
#include "orchestrator/fleet/node/node.hpp"
#include "orchestrator/fleet/protocol.hpp"
#include "support/files.hpp"

namespace assay {
namespace {

/// Slurm sends TERM when the allocation ends, and then allows some time before KILL.
Descriptor divert_ending_signals() {
  sigset_t signals;
  ::sigemptyset(&signals);
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) {
    ::sigaddset(&signals, signal);
  }

  ::sigprocmask(SIG_BLOCK, &signals, nullptr);
  return Descriptor(::signalfd(-1, &signals, SFD_CLOEXEC));
}

}  // namespace

void keep_node_folder(const std::string& folder) {
  // This is a command that anybody can type, and it is about to delete a folder.
  if (own_executable() != real_path(folder) + "/assay" || list_folder(folder).size() != 1) {
    throw UsageError("{} is not a folder that a run has just made on this node", folder);
  }

  const Descriptor signals = divert_ending_signals();
  try {
    write_all(STDOUT_FILENO, fmt::format("{}{}\n", keeper_greeting, real_path(folder)));
    std::array<pollfd, 2> ends{{{STDIN_FILENO, POLLIN}, {signals.get(), POLLIN}}};
    TEMP_FAILURE_RETRY(::poll(ends.data(), ends.size(), -1));
  } catch (const SystemError&) {
    // The run has gone already.
  }

  // Each step holds a shared lock until its job's last process has gone.
  const auto lock = Descriptor::open(folder, O_RDONLY | O_DIRECTORY);
  ::flock(lock.get(), LOCK_EX);
  remove_mount_points(folder);
  remove_tree(folder);
}

}  // namespace assay
