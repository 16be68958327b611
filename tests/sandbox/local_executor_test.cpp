// The local executor and its supervisors, on real processes, with and without observation.
#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <csignal>

#include "support/clock.hpp"
#include "tests/sandbox/sandbox_rig.hpp"

namespace assay::test {
namespace {

Launch observed_if(bool observe, Launch launch) {
  launch.observe = observe;
  return launch;
}

bool is_lease_free(const std::string& path) {
  return ::flock(Descriptor::open(path, O_RDWR).get(), LOCK_EX | LOCK_NB) == 0;
}

}  // namespace

TEST_CASE("a command gives its two streams and its exit code") {
  SandboxRig rig;
  const bool observe = GENERATE(false, true);
  const auto ran =
      rig.execute(observed_if(observe, rig.shell("echo out > /dev/stdout; echo err > /dev/stderr; exit 3")));

  CHECK(ran.out == "out\n");
  CHECK(ran.err == "err\n");
  CHECK(ran.exit.code == 3);
  CHECK(ran.exit.error.empty());
  CHECK(ran.exit.observation.has_value() == observe);
  CHECK(rig.execute(observed_if(observe, rig.shell("kill -USR1 $$"))).exit.code == 128 + SIGUSR1);
}

TEST_CASE("a command starts with nothing of ours") {
  SandboxRig rig;
  const bool observe = GENERATE(false, true);
  const auto output_of = [&](const std::string& command) {
    return rig.execute(observed_if(observe, rig.shell(command))).out;
  };

  CHECK(output_of("ls /proc/self/fd") == "0\n1\n2\n3\n");
  CHECK(output_of("readlink /proc/self/fd/0") == "/dev/null\n");
  CHECK(output_of("exec grep -E '^Sig(Blk|Ign)' /proc/self/status | tr -d '0\t\n'") == "SigBlk:SigIgn:");
  CHECK(output_of("(: < /dev/tty) || echo none") == "none\n");
}

TEST_CASE("a command is found on its own PATH, in its own folder") {
  SandboxRig rig;
  rig.write("sub/bin/hello", "#!/bin/sh\necho \"$GREETING $1 $(pwd -P)\"", 0755);
  const Launch launch{
      .argv = {"hello", "a b"}, .root = rig.root(), .dir = "sub", .env = {{"PATH", "bin"}, {"GREETING", "hi"}}};

  CHECK(rig.execute(launch).out == "hi a b " + rig.path("sub") + "\n");
}

TEST_CASE("a plain command skips the shell, and any other gives what the shell gives") {
  SandboxRig rig;
  rig.env()["PWD"] = rig.root();
  rig.write(rig.home() + "/bin/parent", "#!/bin/sh\ncat /proc/$PPID/comm; printf '<%s>' \"$@\" \"$A\"", 0755);
  rig.write(rig.home() + "/bin/true", "#!/bin/sh\necho shadowed", 0755);
  rig.write("bare", "echo no interpreter", 0755);
  rig.write("plain");
  CHECK(rig.execute(rig.shell(" parent  --a=b ./c\n")).out == "job-supervisor\n<--a=b><./c><>");

  const std::string command = GENERATE("true", "exit 3", "A=1 env", "ls *", "ls ~", "ls plain #c", "ls\nls", "",
                                       "./bare", "./plain", "no-such-tool", "setsid sh bare", "ls missing", "umask");
  const auto direct = rig.execute(rig.shell(command));
  const auto through_shell = rig.execute(rig.shell(" \t" + command));
  INFO(command);
  CHECK(direct.out == through_shell.out);
  CHECK(direct.err == through_shell.err);
  CHECK(direct.exit.code == through_shell.exit.code);
}

TEST_CASE("what cannot be run is an error that names it") {
  SandboxRig rig;
  rig.write("plain", "echo");
  rig.write("orphaned", "#!/no/such/shell\n", 0755);
  const bool observe = GENERATE(false, true);
  const auto error_of = [&](const std::string& program, const std::string& dir = {}) {
    return rig.execute({.argv = {program}, .root = rig.root(), .dir = dir, .observe = observe}).exit.error;
  };

  CHECK(error_of("no-such-tool") == "cannot run no-such-tool: it is not on PATH");
  CHECK(error_of("./plain") == "cannot run ./plain: Permission denied");
  CHECK_THAT(error_of("./orphaned"), Contains("interpreter"));
  CHECK(error_of("true", "gone") == "cannot enter gone: No such file or directory");
  CHECK(error_of("true").empty());
}

TEST_CASE("a supervisor is kept for the next command") {
  SandboxRig rig;
  const auto first = rig.begin(rig.shell("echo $PPID"));
  const std::string parent = rig.await_end(*first).out;

  const auto second = rig.begin(rig.shell(rig.gate("go").command() + "; echo $PPID"));
  first->kill();
  rig.gate("go").open();
  CHECK(rig.await_end(*second).out == parent);
}

TEST_CASE("a large output and a large environment arrive whole") {
  SandboxRig rig;
  Launch launch = rig.shell("seq 1000000; seq 500000 >&2; echo ${#BIG9}");
  for (int count = 0; count < 10; ++count) {
    launch.env["BIG" + std::to_string(count)] = std::string(100'000, 'x');
  }

  const auto ran = rig.execute(launch);
  CHECK((ran.out == rig.sh("seq 1000000") + "\n100000\n"));
  CHECK((ran.err == rig.sh("seq 500000") + "\n"));
}

TEST_CASE("terminal streams keep their bytes and control nothing") {
  SandboxRig rig;
  Launch launch =
      rig.shell("[ -t 1 ] && [ -t 2 ] && seq 20000; echo err > /dev/stderr; (: < /dev/tty) 2>&- || echo none");
  launch.terminal = true;

  const auto ran = rig.execute(launch);
  CHECK((ran.out == rig.sh("seq 20000") + "\nnone\n"));
  CHECK(ran.err == "err\n");
}

TEST_CASE("no descendant outlives its command") {
  SandboxRig rig;
  const bool observe = GENERATE(false, true);
  const std::string family = "sleeper & setsid sleeper & (setsid sh -c 'sleeper &' &); " + rig.gate("go").command();
  std::unique_ptr<Process> process;
  const auto begin = [&](const std::string& ending) {
    process = rig.begin(observed_if(observe, rig.shell(family + ending)));
    return rig.sleepers(3);
  };

  SECTION("when it exits") {
    begin("");
    rig.gate("go").open();
    CHECK(rig.await_end(*process).exit.code == 0);
  }
  SECTION("when it is terminated, even if they are stopped") {
    for (const pid_t sleeper : begin("")) {
      ::kill(sleeper, SIGSTOP);
    }
    process->terminate();
    CHECK(rig.await_end(*process).exit.code == 128 + SIGTERM);
  }
  SECTION("when it is killed") {
    begin("");
    process->kill();
    CHECK(rig.await_end(*process).exit.code == 128 + SIGKILL);
  }
  SECTION("when it kills its parent") {
    begin("; kill -KILL $PPID; sleeper");
    rig.gate("go").open();
    CHECK(rig.await_end(*process).exit.error == "its supervisor was killed");
  }
  SECTION("when it stops its parent, or signals its own group") {
    begin("; kill -STOP $PPID; kill 0");
    rig.gate("go").open();
    CHECK(rig.await_end(*process).exit.code == 128 + SIGTERM);
  }
  SECTION("when it is dropped") {
    const auto sleepers = begin("");
    CHECK(std::ranges::all_of(sleepers, is_alive));
    process.reset();
    CHECK_NOTHROW(wait_until("the sleepers' end", [&] { return std::ranges::none_of(sleepers, is_alive); }));
  }

  CHECK(std::ranges::none_of(rig.sleepers(), is_alive));
  CHECK(rig.execute(rig.shell("echo next")).out == "next\n");
}

TEST_CASE("TERM reaches another session, and KILL follows for what ignores it") {
  SandboxRig rig;
  const std::string wait = rig.gate("never").command();
  rig.write("polite.sh", "trap 'echo bye; exit' TERM; " + wait);
  const auto process = rig.begin(rig.shell("setsid sh polite.sh & trap '' TERM; " + wait));
  rig.gate("never").await_arrivals(2);

  const Stopwatch watch;
  process->terminate();
  const auto ran = rig.await_end(*process);
  CHECK(ran.out == "bye\n");
  CHECK(ran.exit.code == 128 + SIGKILL);
  CHECK(watch.elapsed() >= std::chrono::seconds(5));
}

TEST_CASE("a huge file that has only just changed is not hashed for a look at its size") {
  SandboxRig rig;
  auto process = rig.begin(observed_if(true, rig.shell("until test -e ready; do :; done; ls -l huge")));
  rig.sh("truncate -s 1T huge; : > ready");
  CHECK(rig.await_end(*process).exit.code == 0);
}

TEST_CASE("the hashing of a huge file does not hold up a command's end") {
  SandboxRig rig;
  rig.sh("truncate -s 1T huge");
  auto process = rig.begin(observed_if(true, rig.shell("echo $PPID > supervisor; echo >> huge; sleeper")));
  wait_until("the hashing", [&] {
    return rig.sh("ls -l /proc/$(cat supervisor)/fd; true").find(rig.path("huge")) != std::string::npos;
  });
  const pid_t supervisor = std::stoi(rig.read("supervisor"));

  SECTION("when it is terminated or killed") {
    GENERATE(true, false) ? process->terminate() : process->kill();
    const Sighting seen{rig.root(), {}, rig.await_end(*process).exit.observation.value()};
    CHECK_FALSE(seen.at("huge").content);
  }
  SECTION("when it is dropped") {
    process.reset();
    CHECK_NOTHROW(wait_until("the supervisor's end", [&] { return !is_alive(supervisor); }));
  }
}

TEST_CASE("a command whose output nobody reads can still be ended") {
  SandboxRig rig;
  const auto process = rig.begin(rig.shell("sleeper & yes"));
  const pid_t sleeper = rig.sleepers(1).front();

  process->terminate();
  wait_until("the sleeper's end", [&] { return !is_alive(sleeper); });
  CHECK(rig.await_end(*process).exit.code == 128 + SIGTERM);
}

TEST_CASE("an outsider that holds a command's pipe does not hold up its exit") {
  SandboxRig rig;
  const auto process = rig.begin(rig.shell("echo $$ > pid; " + rig.gate("go").command() + "; echo done"));
  rig.gate("go").await_arrivals();
  const auto pipe = Descriptor::open("/proc/" + rig.sh("cat pid") + "/fd/1", O_WRONLY);

  rig.gate("go").open();
  CHECK(rig.await_end(*process).out == "done\n");
}

TEST_CASE("a lease is held until the command's last process has gone") {
  SandboxRig rig;
  const std::string path = rig.path("lease");
  auto lease = Descriptor::open(path, O_RDWR | O_CREAT);
  REQUIRE(::flock(lease.get(), LOCK_EX) == 0);

  Launch launch = rig.shell("ls /proc/self/fd; " + rig.gate("go").command());
  launch.leases = {lease.get()};
  const auto process = rig.begin(launch);
  lease.close();
  rig.gate("go").await_arrivals();
  CHECK_FALSE(is_lease_free(path));

  rig.gate("go").open();
  CHECK(rig.await_end(*process).out == "0\n1\n2\n3\n");
  CHECK(is_lease_free(path));
}

}  // namespace assay::test
