// The step that lasts as long as the run, and leaves the node as it was found.

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <future>
#include <thread>

#include "fleet/node/bind_mounts.hpp"
#include "fleet/node/node.hpp"
#include "fleet/protocol.hpp"
#include "support/files.hpp"

namespace assay {
namespace {

constexpr std::size_t unlinking_threads = 16;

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

/// Deleting a file can wait for the disk, and the allocation is held until this is done. What fails here is left to
/// `remove_tree`.
void unlink_files_at_once(const std::string& folder) {
  std::vector<std::string> files;
  try {
    walk_tree(folder, [&](const std::string& path, FileKind kind) {
      files.insert(files.end(), kind == FileKind::file ? 1 : 0, path);
      return true;
    });
  } catch (const Error&) {
    return;
  }

  std::vector<std::jthread> threads;
  const std::size_t share = (files.size() / unlinking_threads) + 1;
  for (std::size_t start = 0; start < files.size(); start += share) {
    threads.emplace_back([own = std::span(files).subspan(start, std::min(share, files.size() - start))] {
      for (const std::string& file : own) {
        ::unlink(file.c_str());
      }
    });
  }
}

void tidy_up(const std::string& folder) {
  // Each step holds a shared lock until its job's last process has gone.
  const auto lock = Descriptor::open(folder, O_RDONLY | O_DIRECTORY);
  ::flock(lock.get(), LOCK_EX);

  remove_mount_points(folder);
  unlink_files_at_once(folder);
  remove_tree(folder);
}

}  // namespace

void hold_node_folder(const std::string& folder) {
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

  // The run waits for this, but not for a node that has fallen silent.
  std::future<void> tidying = std::async(tidy_up, folder);
  while (tidying.wait_for(heartbeat_interval) == std::future_status::timeout) {
    std::ignore = ::write(STDOUT_FILENO, "\n", 1);
  }
  tidying.get();
}

}  // namespace assay
