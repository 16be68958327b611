// The fork server forks a supervisor for each socket that Assay sends, which is far cheaper than starting a program. It
// is also the subreaper above them: if a job kills its supervisor, the orphans come here and are killed.
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <map>
#include <thread>

#include "sandbox/local_executor.hpp"
#include "sandbox/observer/filter.hpp"
#include "sandbox/supervisor/descendants.hpp"
#include "sandbox/supervisor/main.hpp"
#include "sandbox/supervisor/messages.hpp"
#include "sandbox/supervisor/supervisor.hpp"
#include "support/encoding.hpp"

namespace assay {
namespace {

/// Where the fork server, and each supervisor, has its socket.
constexpr int inherited_socket = 3;

/// No signal but KILL ends us before our jobs. Jobs inherit the default actions, and unblock them.
void block_default_signals() {
  sigset_t all;
  ::sigfillset(&all);
  ::sigprocmask(SIG_SETMASK, &all, nullptr);
  for (int signal = 1; signal < NSIG; ++signal) {
    std::signal(signal, SIG_DFL);
  }
}

[[noreturn]] void become_supervisor(int socket) {
  ::dup3(socket, inherited_socket, O_CLOEXEC);
  ::closefrom(inherited_socket + 1);
  ::_exit(supervise(inherited_socket));
}

class ForkServer {
 public:
  void run() {
    while (listening_ || !supervisors_.empty()) {
      std::array<pollfd, 2> sources{{{.fd = listening_ ? inherited_socket : -1, .events = POLLIN},
                                     {.fd = children_.descriptor(), .events = POLLIN}}};
      ::poll(sources.data(), sources.size(), -1);

      if (sources[0].revents != 0) {
        listen();
      }
      if (sources[1].revents != 0) {
        children_.acknowledge();
        reap_supervisors();
      }
    }
  }

 private:
  void listen() {
    listening_ = reader_.receive(inherited_socket);
    while (const auto message = reader_.next()) {
      if (decode<bool>(message->body)) {
        prepare_filters();
      }
    }
    for (Descriptor& socket : reader_.take_descriptors()) {
      fork_supervisor(std::move(socket));
    }

    if (!listening_) {
      for (const auto& [id, socket] : supervisors_) {
        ::shutdown(socket.get(), SHUT_RDWR);
      }
    }
  }

  void fork_supervisor(Descriptor socket) {
    const pid_t id = ::fork();
    if (id == 0) {
      become_supervisor(socket.get());
    }
    if (id < 0) {
      send_last_exit(socket.get(), {.error = SystemError(errno, "cannot start a process").what()});
      return;
    }
    supervisors_.emplace(id, std::move(socket));
  }

  /// Moves the sockets of supervisors that did not finish their work to `lost`.
  void reap(std::vector<Descriptor>& lost) {
    int status = 0;
    for (pid_t id = 0; (id = ::waitpid(-1, &status, WNOHANG | WUNTRACED | __WALL)) > 0;) {
      if (WIFSTOPPED(status)) {
        ::kill(id, SIGCONT);
      } else if (auto supervisor = supervisors_.extract(id); supervisor && status != 0) {
        lost.push_back(std::move(supervisor.mapped()));
      }
    }
  }

  /// Our copy of a lost supervisor's socket keeps Assay from seeing its end until the orphans are gone.
  void reap_supervisors() {
    std::vector<Descriptor> lost;
    reap(lost);

    for (const Stopwatch trying; !lost.empty() && trying.elapsed() < termination_grace;) {
      const std::size_t known = lost.size();
      const auto orphans = find_descendants([this](pid_t id) { return supervisors_.contains(id); });
      for (const Relative& orphan : orphans) {
        ::kill(orphan.id, SIGKILL);
      }

      std::this_thread::sleep_for(std::chrono::milliseconds(2));
      reap(lost);
      if (orphans.empty() && lost.size() == known) {
        return;
      }
    }
  }

  ChildEvents children_;
  MessageReader reader_;
  std::map<pid_t, Descriptor> supervisors_;
  bool listening_ = true;
};

}  // namespace

int supervisor_main() {
  int type = 0;
  socklen_t size = sizeof type;
  if (::getsockopt(inherited_socket, SOL_SOCKET, SO_TYPE, &type, &size) != 0) {
    throw UsageError("{} is for Assay's own use", supervisor_argument);
  }

  block_default_signals();
  raise_descriptor_limit();
  ::closefrom(inherited_socket + 1);
  ::prctl(PR_SET_NAME, "job-supervisor");

  ForkServer().run();
  ::_exit(0);
}

}  // namespace assay
