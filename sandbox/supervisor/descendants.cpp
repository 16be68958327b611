#include "sandbox/supervisor/descendants.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <map>

#include "support/error.hpp"
#include "support/file_status.hpp"

namespace assay {
namespace {

/// Each process under the number of its parent.
std::multimap<pid_t, Relative> read_process_table() {
  std::multimap<pid_t, Relative> table;
  for (const FolderEntry& entry : list_folder("/proc")) {
    const auto id = static_cast<pid_t>(std::strtol(entry.name.c_str(), nullptr, 10));
    const Descriptor file(id > 0 ? ::open(fmt::format("/proc/{}/stat", id).c_str(), O_RDONLY | O_CLOEXEC) : -1);
    std::array<char, 256> line{};
    if (!file || ::read(file.get(), line.data(), line.size() - 1) <= 0) {
      continue;
    }

    // "ID (NAME) STATE PARENT GROUP ...", where the name may hold anything.
    if (const auto name_end = std::string_view(line.data()).rfind(')'); name_end < line.size() - 4) {
      char* rest = &line[name_end + 3];
      const auto parent = static_cast<pid_t>(std::strtol(rest, &rest, 10));
      table.emplace(parent, Relative{id, static_cast<pid_t>(std::strtol(rest, nullptr, 10))});
    }
  }
  return table;
}

}  // namespace

ChildEvents::ChildEvents() {
  sigset_t child_signal;
  ::sigemptyset(&child_signal);
  ::sigaddset(&child_signal, SIGCHLD);
  signals_ = Descriptor(::signalfd(-1, &child_signal, SFD_CLOEXEC | SFD_NONBLOCK));
  if (!signals_ || ::prctl(PR_SET_CHILD_SUBREAPER, 1) != 0) {
    throw_errno("cannot supervise processes");
  }
}

void ChildEvents::acknowledge() const {
  signalfd_siginfo event{};
  [[maybe_unused]] const ssize_t count = ::read(signals_.get(), &event, sizeof event);
}

std::vector<Relative> find_descendants(const std::function<bool(pid_t)>& spared) {
  auto table = read_process_table();
  std::vector<Relative> found{{::getpid()}};
  for (std::size_t at = 0; at < found.size(); ++at) {
    while (const auto child = table.extract(found[at].id)) {
      if (!spared || !spared(child.mapped().id)) {
        found.push_back(child.mapped());
      }
    }
  }
  found.erase(found.begin());
  return found;
}

}  // namespace assay
