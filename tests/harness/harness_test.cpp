// The harness itself: a fault here would let other tests pass for the wrong reason.
#include <algorithm>
#include <csignal>

#include "tests/harness/project.hpp"

namespace assay::test {

TEST_CASE("a project's commands get its folders, their input and nothing of the caller's") {
  const Project project;

  CHECK(project.sh("echo $PWD $HOME $TMPDIR") == project.root() + " " + project.home() + " " + project.tmp());
  CHECK(project.sh("cat; echo $WORD; exit 3", {.status = 3, .env = {{"WORD", "b"}}, .input = "a"}) == "ab");
  CHECK(project.commit().size() == 40);
}

TEST_CASE("tallies are kept apart") {
  const Project project;
  project.sh("tally one; tally two; tally two");

  CHECK(project.executions("none") == 0);
  CHECK(project.executions("one") == 1);
  CHECK(project.executions("two") == 2);
}

TEST_CASE("a gate holds a command until it is opened") {
  Project project;
  const Gate& gate = project.gate("middle");
  Started command = project.spawn({"sh", "-c", "gate middle; echo one; " + gate.command() + "; echo two"});

  gate.await_arrivals();
  CHECK(command.out().empty());

  gate.admit_one();
  gate.await_arrivals(2);
  CHECK(command.out() == "one\n");

  gate.open();
  CHECK(command.finish().out == "one\ntwo\n");
}

TEST_CASE("a signal is reported as a shell would") {
  const Project project;
  Started command = project.spawn({"sleeper"});

  CHECK(project.sleepers(1).front() == command.id());
  command.signal(SIGINT);
  command.finish(128 + SIGINT);
}

TEST_CASE("no sleeper outlives its project") {
  std::vector<pid_t> sleepers;
  {
    const Project project;
    project.sh("setsid sleeper &");
    sleepers = project.sleepers(1);
    CHECK(is_alive(sleepers.front()));
  }

  wait_until("the sleeper to end", [&] { return std::ranges::none_of(sleepers, is_alive); });
}

TEST_CASE("permissions bind a project that has dropped its privileges") {
  Project project;
  project.drop_privileges();
  project.write("open", "text");
  project.write("closed", "text", 0);

  CHECK(project.sh("echo more >> open; cat open") == "textmore");
  project.sh("cat closed", {.status = 1});
}

}  // namespace assay::test
