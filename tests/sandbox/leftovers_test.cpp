// Processes that outlast a command's first one. How long they get is the subject here, so these commands do sleep.
#include "support/clock.hpp"
#include "support/text.hpp"
#include "tests/sandbox/sandbox_rig.hpp"

namespace assay::test {
namespace {

Launch in_bash(SandboxRig& rig, const std::string& command, bool observe) {
  Launch launch = rig.shell("exec bash -c " + shell_quote(command));
  launch.observe = observe;
  return launch;
}

}  // namespace

TEST_CASE("a leftover that is at work on a write gets time to finish") {
  SandboxRig rig;
  const bool observe = GENERATE(false, true);
  const std::string command = GENERATE("echo whole > >(exec > out; sleep 0.2; cat)",  // It holds the file.
                                       "echo whole > >(sleep 0.2; cat > out)",        // It has yet to open it.
                                       "(sleep 0.2; echo whole) | cat > out &",       // It feeds one that does.
                                       "(sleep 0.2; echo whole > out) &");
  INFO(command);

  CHECK(rig.execute(in_bash(rig, command, observe)).exit.cut_short.empty());
  CHECK(rig.read("out") == "whole\n");
}

TEST_CASE("a leftover that works through the end of its input gets longer") {
  SandboxRig rig;
  const std::string command = "echo whole > >(exec > out; while ((SECONDS < 4)); do :; done; cat)";

  CHECK(rig.execute(in_bash(rig, command, true)).exit.cut_short.empty());
  CHECK(rig.read("out") == "whole\n");
}

TEST_CASE("a daemon is ended soon, and the files that it had open for writing are named") {
  SandboxRig rig;
  const auto [command, file] =
      GENERATE(table<std::string, std::string>({{"sleep 1000 &", ""},
                                                {"sleep 1000 > log &", "log"},
                                                {"while :; do echo >> /dev/null; echo; done > log &", "log"}}));
  INFO(command);

  const Stopwatch watch;
  const Exit exit = rig.execute(in_bash(rig, command, true)).exit;
  CHECK(watch.elapsed() < std::chrono::seconds(20));
  CHECK(exit.code == 0);
  CHECK(exit.cut_short == (file.empty() ? Words() : Words{rig.path(file)}));
}

TEST_CASE("the wait for a leftover ends when the command is terminated or killed") {
  SandboxRig rig;
  const std::string command = "echo $$ > first; echo > >(exec > out; : > begun; while :; do :; done)";
  const auto process = rig.begin(in_bash(rig, command, false));
  wait_until("the shell's end", [&] { return rig.exists("begun") && !is_alive(std::stoi(rig.read("first"))); });

  const Stopwatch watch;
  GENERATE(true, false) ? process->terminate() : process->kill();
  rig.await_end(*process);
  CHECK(watch.elapsed() < std::chrono::seconds(20));
}

TEST_CASE("a run warns of a file that was cut short") {
  const Project project;
  project.configure_build("sleep 1000 > log &");
  const Finished finished = project.assay({"run"});

  CHECK_THAT(finished.out + finished.err, Contains("build left a process behind that had to be ended with log open"));
}

}  // namespace assay::test
