#include "sandbox/spawn.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "support/error.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

std::string file_to_spawn(const Program& program) {
  const std::string& name = program.argv.at(0);
  if (name.find('/') != std::string::npos) {
    return name;
  }

  const char* ours = std::getenv("PATH");
  const std::string_view our_path = ours != nullptr ? ours : default_path;
  const std::string_view path = program.env ? search_path_of(*program.env) : our_path;
  auto found = find_program(name, path, program.dir);
  if (!found) {
    throw SystemError(ENOENT, "cannot run " + printable(name));
  }
  return *std::move(found);
}

struct ChildPlan {
  const Program& program;
  const char* file;
  char* const* argv;
  char* const* variables;
  std::array<int, 3> streams;
  int orphan_signal;
  pid_t parent = ::getpid();
  volatile int error = 0;  ///< The child shares our memory until it has called `exec`.
};

/// Runs between `vfork` and `exec`, with every signal blocked. It makes only system calls.
[[noreturn]] void become_child(ChildPlan& plan) {
  if (plan.program.own_session) {
    ::setsid();
  }
  ::prctl(PR_SET_PDEATHSIG, plan.orphan_signal);
  for (int stream = 0; const int source : plan.streams) {
    ::dup2(source, stream++);
  }
  ::closefrom(STDERR_FILENO + 1);

  for (int signal = 1; signal < NSIG; ++signal) {
    std::signal(signal, SIG_DFL);
  }
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);

  const std::string& dir = plan.program.dir;
  if (::getppid() == plan.parent && (dir.empty() || ::chdir(dir.c_str()) == 0)) {
    ::execve(plan.file, plan.argv, plan.variables);
  }
  plan.error = errno;
  ::_exit(127);
}

}  // namespace

pid_t spawn(const Program& program, const std::array<int, 3>& streams, int orphan_signal) {
  const std::string file = file_to_spawn(program);
  Arguments argv = program.argv;
  std::vector<std::string> assignments = as_assignments(program.env.value_or(Environment()));
  const std::vector<char*> words = as_exec_array(argv);
  const std::vector<char*> variables = as_exec_array(assignments);
  ChildPlan plan{program, file.c_str(), words.data(), program.env ? variables.data() : environ, streams, orphan_signal};

  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  // `fork` would copy our page tables each time.
  // NOLINTBEGIN(clang-analyzer-*fork,bugprone-unsafe-functions,cert-msc*)
  const pid_t process = ::vfork();
  if (process == 0) {
    become_child(plan);
  }
  // NOLINTEND(clang-analyzer-*fork,bugprone-unsafe-functions,cert-msc*)
  const int error = process < 0 ? errno : plan.error;
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);

  if (error != 0) {
    if (process > 0) {
      TEMP_FAILURE_RETRY(::waitpid(process, nullptr, 0));
    }
    throw SystemError(
        error, "cannot run " + printable(argv.front()) + (program.dir.empty() ? "" : " in " + printable(program.dir)));
  }
  return process;
}

}  // namespace assay
