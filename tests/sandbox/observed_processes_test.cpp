// Observation must not change what a job does, and must say so when it cannot see.
#include <sys/stat.h>
#include <unistd.h>

#include "tests/sandbox/sandbox_rig.hpp"

namespace assay::test {

TEST_CASE("signals never fail an observed call") {
  SandboxRig rig;
  rig.compile("storm", R"(
    #include <errno.h>
    #include <fcntl.h>
    #include <signal.h>
    #include <stdio.h>
    #include <sys/stat.h>
    #include <unistd.h>
    static volatile int signals;
    static void count(int number) { signals += number > 0; }
    int main(void) {
      struct sigaction action = {.sa_handler = count};
      struct stat status;
      int failures = 0;
      sigaction(SIGALRM, &action, 0);
      for (ualarm(150, 150); signals < 4000;) {
        failures += stat("storm", &status) != 0;
        failures += close(open("storm", O_RDONLY)) != 0;
        failures += mkdir("once", 0777) != 0 || rmdir("once") != 0;
      }
      mkfifo("fifo", 0666);
      ualarm(20000, 20000);
      int interrupted = open("fifo", O_RDONLY) < 0 && errno == EINTR;
      ualarm(0, 0);
      printf("%d failures, fifo %s", failures, interrupted ? "interrupted" : "opened");
    })");

  CHECK(rig.observe("./storm").out == "0 failures, fifo interrupted");
}

TEST_CASE("job control works under observation") {
  SandboxRig rig;
  const auto seen = rig.observe_python(R"(
import signal
child = os.fork()
if child == 0:
    os.kill(os.getpid(), signal.SIGSTOP)
    os._exit(7 if os.path.exists("continued") else 1)
assert os.WIFSTOPPED(os.waitpid(child, os.WUNTRACED)[1])
open("continued", "w")
os.kill(child, signal.SIGCONT)
signal.signal(signal.SIGTRAP, lambda *_: print("trap"))
os.kill(os.getpid(), signal.SIGTRAP)
print(os.WEXITSTATUS(os.waitpid(child, 0)[1])))");

  CHECK(seen.out == "trap\n7\n");
}

TEST_CASE("a thread that runs a program takes the observation along") {
  SandboxRig rig;
  const auto seen = rig.observe_python(R"(
import threading
threading.Thread(target=os.execvp, args=["sh", ["sh", "-c", "cat probed || echo ran"]]).start())");

  CHECK(seen.out == "ran\n");
  CHECK(seen.facts("probed") == "missing consulted");
}

TEST_CASE("io_uring is not there for an observed job") {
  SandboxRig rig;
  const auto seen = rig.observe_python(R"(
libc.syscall(425, 1, ctypes.create_string_buffer(120)); print(os.strerror(ctypes.get_errno())))");

  CHECK(seen.out == "Function not implemented\n");
}

TEST_CASE("what cannot be followed leaves the observation incomplete and the job alone") {
  SandboxRig rig;
  const auto gap_of = [&](const std::string& code) {
    const auto seen = rig.observe_python(code + "\nprint('done')", Observation::Coverage::incomplete);
    CHECK(seen.out == "done\n");
    return seen.observation.gap;
  };

  CHECK(gap_of("libc.chroot(b'missing')") == "it calls chroot");
  CHECK(gap_of("libc.unshare(0x20000)") == "it calls unshare");
  CHECK_THAT(gap_of("for _ in range(20): os.mkdir('d' * 250); os.chdir('d' * 250)"), Contains("4095 bytes"));
  rig.sh("rm -r dd*");
#ifdef __x86_64__
  CHECK_THAT(gap_of("libc.syscall(0x40000000 + 39)"), Contains("another architecture"));
#endif
}

TEST_CASE("a job that needs ptrace is ended at once") {
  SandboxRig rig;
  const auto conflict = Observation::Coverage::needs_tracing;
  CHECK(rig.observe_python("libc.ptrace(0, 0, 0, 0); open('after', 'w')", conflict).observation.gap ==
        "it uses ptrace");
  CHECK_FALSE(rig.exists("after"));

  rig.compile("checked", "int main(void) { return 0; }", "-fsanitize=leak");
  CHECK(rig.observe("./checked; sleeper", conflict).observation.gap == "it uses ptrace");
}

TEST_CASE("a setuid program is a conflict only if it would change the user") {
  SandboxRig rig;
  rig.sh("cp /bin/true own; chmod u+s own");
  CHECK(rig.observe("./own").at("own").executed);

  // Only root can make a program of another user's, and for everybody else `su` is one.
  const bool is_root = ::geteuid() == 0;
  if (is_root) {
    rig.sh("cp /bin/true other; chown 65534 other; chmod u+s other");
  }
  const auto seen = rig.observe(is_root ? "./other" : "su --help", Observation::Coverage::needs_tracing);
  CHECK_THAT(seen.observation.gap, Contains("changes privileges"));
}

}  // namespace assay::test
