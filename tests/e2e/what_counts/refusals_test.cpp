// What keeps a result from being stored, as docs/guarantee.md has it.
#include <sys/socket.h>
#include <sys/un.h>

#include <csignal>

#include "tests/e2e/what_counts/miss_reason.hpp"

namespace assay::test {
namespace {

/// Gives the reason.
std::string refused_as(const Project& project, std::string_view refusal) {
  const Json cache = project.run().job()["cache"];
  CHECK(cache["stored"] == false);
  CHECK(cache["refusal"] == refusal);
  return cache["reason"].get<std::string>();
}

}  // namespace

TEST_CASE("a change that a restore would not repeat is refused, with its path") {
  const Project project;
  project.write("source", "a");

  SECTION("a formatter") {
    project.configure_build("sed -i s/a/A/ source");
    CHECK_THAT(refused_as(project, "changed_source"), Contains("changed source") && Contains("ignore: ['source']"));
    project.warm_up();  // With nothing to change, rewriting the same bytes is only a read.
    project.write("source", "a");
    CHECK_FALSE(project.restored());
  }
  SECTION("a deletion") {
    project.configure_build("rm source");
    CHECK_THAT(refused_as(project, "changed_source"), Contains("deleted source"));
  }
  SECTION("a file beside the declared outputs") {
    project.configure_build("echo > stray", "{outputs: [dist]}");
    CHECK_THAT(refused_as(project, "undeclared_output"), Contains("outputs: ['stray']"));
  }
  SECTION("a change outside the workspace") {
    project.configure_build("echo >> ~/history");
    CHECK_THAT(refused_as(project, "changed_outside"), Contains("ignore: ['~/history']"));
    project.configure_build("echo >> ~/history", "{ignore: ['~/history']}");
    project.warm_up();
  }
  SECTION("a private file") {
    project.write("dist/.env", "KEY=1", 0600);
    project.configure_build("echo BUILT=1 >> dist/.env");
    CHECK_THAT(refused_as(project, "secret"), Contains("dist/.env"));
  }
  SECTION("a writer that had to be ended") {
    project.configure_build(
        "mkdir dist; sleeper > dist/half & until [ -s $TMPDIR/hsperfdata_tests/sleepers ]; do :; done");
    CHECK_THAT(refused_as(project, "cut_short"), Contains("dist/half"));
  }
  SECTION("a pipe") {
    project.configure_build("mkdir dist; mkfifo dist/pipe");
    CHECK_THAT(refused_as(project, "unstorable_output"), Contains("dist/pipe"));
  }
}

TEST_CASE("an edit between a job's end and its record is never taken for what the job saw or left") {
  const Project project;
  project.write("source", "old");
  project.write("dist/state", "old");
  project.sh("ln -s source link; sleep 0.05");  // A fresh file is hashed at the job's first touch.

  // Recording asks git about the job's writes, after it has taken statuses and before it reads.
  const std::string edit = GENERATE("echo new > source", "ln -sf other link", "echo new > dist/state", "rm dist/copy",
                                    "echo new > dist/empty");
  project.write(project.home() + "/bin/git",
                "#!/bin/sh\ncase $* in *ls-files*) " + edit + ";; esac\nPATH=${PATH#*:} exec git \"$@\"", 0755);
  project.configure_build("cat link dist/state > dist/copy; : > dist/empty");

  CHECK_THAT(refused_as(project, "input_changed"), Contains("changed while"));
}

TEST_CASE("two jobs that write one file side by side are both refused") {
  Project project;
  const Gate& first = project.gate("first");
  const Gate& second = project.gate("second");
  project.write("dist/kept");
  project.configure(R"(
    jobs:
      build: {run: echo 1 > dist/same; gate first, cache: true}
      other: {run: echo 2 > dist/same; gate second, cache: true}
  )");

  Started run = project.start({"run", "-j", "2", "--format", "json"});
  first.await_arrivals();
  second.await_arrivals();
  first.open();
  run.await_output("build: passed");
  second.open();

  const Finished finished = run.finish();
  CHECK(finished.job()["cache"]["refusal"] == "shared_output");
  CHECK(finished.job("other")["cache"]["refusal"] == "shared_output");
  CHECK(project.assay({"cache", "stats", "--format", "json"}).json()["entries"] == 0);
}

TEST_CASE("git's index counts by its entries, and nothing is restored into .git") {
  const Project project;
  project.write("source", "a\n");
  project.configure_build("git status --short");
  project.commit();
  project.sh("touch -d 2001-01-01 source");
  project.warm_up();

  project.sh("touch -d 2002-02-02 source; git status");
  CHECK(project.restored());
  project.git({"update-index", "--chmod=+x", "source"});
  CHECK(miss_reason(project) == ".git/index changed");

  project.configure_build("git tag marked");
  CHECK_THAT(refused_as(project, "changed_source"), Contains(".git/refs/tags/marked"));
}

TEST_CASE("a crawl through .git counts only if the job speaks of it") {
  const auto [command, survives_commit] =
      GENERATE(table<std::string, bool>({{"find . -name '*.test'", true},
                                         {"find .", false},
                                         {"mkdir -p dist; find . > dist/list", false},
                                         {"ls; ls .git", false},
                                         {"ls . .git > /dev/null; test -e .git/logs; true", false}}));
  const Project project;
  project.configure_build(command);
  project.run();
  project.run();

  project.commit();
  CHECK(project.restored() == survives_commit);
}

TEST_CASE("a crawl does not hide a look into .git") {
  const Project project;
  project.write(".git/hooks/pre-commit", "", 0755);
  project.configure_build(GENERATE("find . -name '*.test'; test -x .git/hooks/pre-commit",
                                   "python3 -c 'import os; list(os.walk(\".\")); os.stat(\".git/hooks/pre-commit\")'"));
  project.warm_up();

  project.remove(".git/hooks/pre-commit");
  CHECK_FALSE(project.restored("build", {.status = 1}));
}

TEST_CASE("a forced run that fails takes back the pass") {
  const Project project;
  project.configure_build("test ! -e broken", "{ignore: [broken]}");
  project.warm_up();

  project.write("broken");
  project.run({"--force"}, {.status = 1});
  CHECK_FALSE(project.restored("build", {.status = 1}));
}

TEST_CASE("why says that the last pass was refused") {
  const Project project;
  project.configure_build("echo >> ~/history");
  project.run();
  CHECK_THAT(project.assay({"why", "build"}).out, Contains("its last pass was not stored: it created ~/history"));
}

TEST_CASE("reading a huge file outlasts neither Ctrl-C nor the job's timeout") {
  const Project project;
  project.sh("truncate -s 200G disk.img");
  if (GENERATE(true, false)) {
    project.configure("jobs: {build: {run: ls -l disk.img, cache: true, timeout: 1s}}");
    CHECK_THAT(refused_as(project, "too_large"), Contains("disk.img"));
    return;
  }

  project.configure_build("ls -l disk.img");
  Started run = project.start({"run"});
  run.await_output("disk.img");
  run.signal(SIGINT);
  run.finish(130);
}

TEST_CASE("when git refuses the workspace, the user is told its words, once") {
  const auto [damage, words] = GENERATE(table<std::string, std::string>({{"echo damaged > .git/index", "index file"},
                                                                         {"echo '[' >> .git/config", "bad config"},
                                                                         {"true", "--add safe.directory"}}));
  Project project;
  project.configure_build("mkdir -p dist; date +%N > dist/a");
  project.write("dist/a");
  project.sh(damage);
  project.env()["GIT_TEST_ASSUME_DIFFERENT_OWNER"] = damage == "true" ? "1" : "0";

  const Finished run = project.run();
  CHECK(run.job()["cache"]["stored"] == false);
  CHECK_THAT(run.err, Contains("warning: git cannot read this repository") && Contains(words) && !Contains("\\x0"));
  CHECK(run.err.find("git cannot read") == run.err.rfind("git cannot read"));
  CHECK_THAT(project.assay({"doctor"}).out, Contains(words));
}

TEST_CASE("a job that talks to another process is stored only with network: true") {
  const Project project;
  const Descriptor daemon(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_un address{.sun_family = AF_UNIX};
  (project.tmp() + "/daemon").copy(address.sun_path, sizeof address.sun_path - 1);
  REQUIRE(::bind(daemon.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0);

  const std::string ask =
      R"js(node -e 'require("net").connect(process.env.TMPDIR + "/daemon", process.exit).on("error", () => {})')js";
  project.configure_build(ask);
  project.warm_up();  // Nobody listens yet, and a refused connection is none.

  REQUIRE(::listen(daemon.get(), 8) == 0);
  CHECK_THAT(refused_as(project, "connection"), Contains("daemon") && Contains("network: true"));

  project.configure_build(ask, "{network: true}");
  project.warm_up();
}

TEST_CASE("a job that needs ptrace is not stored, and is not observed again") {
  const Project project;
  project.write("main.c", "#include <sys/ptrace.h>\nint main(void) { return ptrace(PTRACE_TRACEME, 0, 0, 0) != 0; }");
  project.sh("cc main.c -o traced");
  project.configure_build("./traced");

  CHECK_THAT(refused_as(project, "needs_tracing"), Contains("observe: false"));
  CHECK(project.executions() == 1);
  CHECK(project.run().job()["cache"]["status"] == "refused");
  CHECK(project.executions() == 2);
}

TEST_CASE("an observed input that changes during the run keeps it from being stored") {
  Project project;
  const Gate& gate = project.gate("read");
  project.write("word", "A");
  project.configure_build("cat word; test -e later; gate read");

  Started run = project.start({"run", "--format", "json"});
  gate.await_arrivals();
  project.sh(
      GENERATE("printf B > word", "cp -p word ../old; printf B > word; cp -p ../old word", "rm word", "touch later"));
  gate.open();
  CHECK(run.finish().job()["cache"]["refusal"] == "input_changed");
}

}  // namespace assay::test
