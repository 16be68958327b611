// Observation must not change what a job does, and must say so when it cannot see.
#include <sys/stat.h>
#include <unistd.h>

#include "sandbox/observer/filter.hpp"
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

TEST_CASE("a sanitized program is observed in full, and finds its leaks and no others") {
  SandboxRig rig;
  rig.write("checked.c", R"(
    #include <pthread.h>
    #include <sanitizer/lsan_interface.h>
    #include <stdlib.h>
    #include <sys/socket.h>
    #include <sys/un.h>
    #include <errno.h>
    #include <unistd.h>
    static pthread_barrier_t started;
    static void* hold(void* busy) {
      void* volatile only_on_this_stack = malloc(7);
      struct sockaddr_un nobody = {AF_UNIX, "nobody"};
      int client = socket(AF_UNIX, SOCK_STREAM, 0);
      pthread_barrier_wait(&started);
      while (only_on_this_stack) {
        if (!busy) pause();
        if (access("checked", F_OK) != 0) _exit(50);
        if (connect(client, (void*)&nobody, sizeof nobody) == 0 || errno != ENOENT) _exit(51);
      }
      return 0;
    }
    int main(int count, char** words) {
      pthread_t thread;
      pthread_barrier_init(&started, 0, 4);
      for (int at = 0; at < 3; ++at) pthread_create(&thread, 0, hold, at ? words : 0);
      pthread_barrier_wait(&started);
      for (int at = 0; at < 5; ++at) if (__lsan_do_recoverable_leak_check()) return 52;
      for (int at = 0; count > 1 && at < 100; ++at) words[1] = malloc(11);
      return access("after", F_OK) == 0;
    })");
  rig.sh(GENERATE(as<std::string>(), "gcc", "clang") + " -fsanitize=address -pthread checked.c -o checked");

  const auto seen =
      rig.observe("unset ASAN_OPTIONS UBSAN_OPTIONS; ./checked; echo $?; ./checked leak 2> report; echo $?");
  CHECK(seen.out == "0\n1\n");
  CHECK(seen.facts("after") == "missing consulted");
  CHECK_THAT(rig.read("report"), Contains("detected memory leaks"));
  CHECK_THAT(rig.read("report"), !Contains(" 7 byte"));
}

TEST_CASE("a debugger gets its thread where there is a listener, and the job goes on either way") {
  SandboxRig rig;
  const std::string attach = GENERATE(
      "child = os.fork()\nif child == 0: os._exit(open('seen', 'w') and libc.ptrace(0, 0, 0, 0) != 0)\n"
      "works = os.waitpid(child, 0)[1] == 0",
      "gate, opener = os.pipe(); open('seen', 'w'); child = os.fork()\n"
      "if child == 0: os.read(gate, 1); os._exit(0)\n"
      "works = libc.ptrace(0x4206, child, 0, 0) == 0; os.write(opener, b'!'); os.wait()");
  const auto seen =
      rig.observe_python(attach + "\nprint(works); open('after', 'w')", Observation::Coverage::needs_tracing);

  CHECK(seen.out == (interceptions().front() == Interception::notification ? "True\n" : "False\n"));
  CHECK(seen.observation.gap == "it uses ptrace");
  CHECK(seen.at("seen").written);
  CHECK(seen.at("after").written);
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
  const auto seen =
      rig.observe(is_root ? "./other; : > after" : "su --help; : > after", Observation::Coverage::needs_tracing);
  CHECK_THAT(seen.observation.gap, Contains("changes privileges"));
  CHECK(seen.at("after").written);
}

}  // namespace assay::test
