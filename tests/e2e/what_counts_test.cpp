// The rules on what is an input, an output, or a reason not to store, in the order of the manual.

#include <sys/socket.h>
#include <sys/un.h>

#include "support/json.hpp"
#include "tests/harness/project.hpp"

namespace assay::test {
namespace {

std::string miss_reason(const Project& project, const With& with = {}) {
  return project.run({"build"}, with).job()["cache"]["reason"].get<std::string>();
}

/// Gives the reason.
std::string refused_as(const Project& project, std::string_view refusal) {
  const Json cache = project.run().job()["cache"];
  CHECK(cache["stored"] == false);
  CHECK(cache["refusal"] == refusal);
  return cache["reason"].get<std::string>();
}

/// A copy of the workspace, without its outputs, that shares the cache.
With second_checkout(Project& project, const std::string& folder) {
  project.commit();
  project.git({"clone", "-q", ".", project.scratch() + "/" + folder});
  return {.folder = project.scratch() + "/" + folder};
}

void share_cache(Project& project) {
  project.env()["ASSAY_CACHE_DIR"] = project.scratch() + "/cache";
}

}  // namespace

TEST_CASE("rule 1: reads, programs, failed probes, listings and links are inputs, wherever they are") {
  const Project project;
  project.sh("mkdir v1 v2 listed ../outside; echo 1 > v1/f; echo 1 > v2/f; ln -s v1 current; echo 1 > ../outside/f");
  project.write(project.home() + "/bin/tool", "#!/bin/sh\n", 0755);
  project.configure_build("cat current/f ../outside/f; ls listed; tool; test -e ~/.toolrc; test -e absent/deep; true");
  project.warm_up();

  const auto reason_after = [&](const std::string& change) {
    project.sh(change);
    return miss_reason(project);
  };
  CHECK(reason_after("echo 2 > v1/f") == "v1/f changed");
  CHECK(reason_after("ln -sfn v2 current") == "current changed");
  CHECK(reason_after("touch listed/new") == "listed/new was added");
  CHECK(reason_after("mkdir absent") == "absent was added");
  CHECK(reason_after("touch absent/deep") == "absent/deep was added");
  CHECK(reason_after("touch ~/.toolrc") == "~/.toolrc was added");
  CHECK(reason_after("echo true >> ~/bin/tool") == "~/bin/tool changed");
  CHECK(reason_after("echo 2 > ../outside/f") == "../outside/f changed");

  project.sh("echo > v1/f; echo > unrelated; echo > ../outside/other; echo more > listed/new");
  CHECK(project.restored());
}

TEST_CASE("rule 1: a search through the folders above holds for another checkout's own folders") {
  Project project;
  share_cache(project);
  project.configure_build(
      R"(d=$(pwd); while [ -n "$d" ]; do test -e $d/marker && echo found; d=${d%/*}; done; test ! -e /marker)");
  project.warm_up();

  const With deeper = second_checkout(project, "a/b/c/d/work");
  CHECK(project.restored("build", deeper));

  project.write(project.scratch() + "/a/marker");
  CHECK_THAT(miss_reason(project, deeper), Contains("../marker was added"));
  CHECK(project.restored());
}

TEST_CASE("rule 1: several manifests stand side by side") {
  const Project project;
  project.sh("echo a > a; echo b > b");
  project.configure_build("cat $(cat choice)");
  for (const char* choice : {"a", "b", "a", "b"}) {
    project.write("choice", choice);
    CHECK(project.assay({"run", "--output", "raw"}).out == std::string(choice) + "\n");
  }
  CHECK(project.executions() == 2);
}

TEST_CASE("rule 2: a file that was only looked at depends on its content") {
  const Project project;
  project.write("source", "1");
  project.configure_build("test -f source");
  project.warm_up();

  project.write("source", "2");
  CHECK(miss_reason(project) == "source changed");
}

TEST_CASE("rule 3: temporary files, tools' caches and ignored globs do not count, but programs do") {
  const Project project;
  project.write(project.tmp() + "/program", "#!/bin/sh\n", 0755);
  project.configure_build(
      "mkdir -p ~/.cache/tool; for f in $TMPDIR/f ~/.cache/tool/f ~/.history run.log; do date +%N >> $f; done;"
      "cat /proc/uptime > /dev/null; ls . ~ > /dev/null; $TMPDIR/program",
      "{ignore: ['*.log', '~/.history']}");
  project.warm_up();

  project.sh("for f in $TMPDIR/f ~/.cache/tool/f ~/.history run.log other.log; do echo > $f; done");
  CHECK(project.restored());
  project.sh("echo true >> $TMPDIR/program");
  CHECK_FALSE(project.restored());
}

TEST_CASE("rule 3: the workspace counts although it lies in the temporary folder") {
  Project project;
  project.env()["TMPDIR"] = project.scratch();
  project.write("word", "1");
  project.configure("jobs: {build: {run: cat word ../beside ~/own; true, cache: true}}");
  project.run();

  for (const char* path : {"word", "../beside", "~/own"}) {
    project.sh(std::string("echo 2 > ") + path);
    CHECK_THAT(miss_reason(project), StartsWith(path));
  }
}

TEST_CASE("rule 3: a project in a temporary or cache folder depends on its other folders") {
  Project project;
  project.env()[GENERATE("TMPDIR", "XDG_CACHE_HOME")] = project.scratch();
  project.write("../lib/word", "1");
  project.configure("jobs: {build: {run: 'cat $(dirname $PWD)/lib/word', cache: true}}");
  project.run();
  CHECK(project.run().job()["restored"] == true);

  project.write("../lib/word", "2");
  CHECK(project.assay({"run", "--output", "raw"}).out == "2");
}

TEST_CASE("rule 4: a listing leaves out what the job creates, and nothing else") {
  const Project project;
  project.configure_build("ls > /dev/null; mkdir -p dist; echo a > dist/a; ls dist; touch temporary; rm temporary");
  project.warm_up();

  project.write("dist/foreign");
  CHECK(miss_reason(project) == "dist/foreign was added");
}

TEST_CASE("rule 4: a listing that another job changes is not stored, and the missing needs is named") {
  Project project;
  const Gate& listed = project.gate("listed");
  const Gate& written = project.gate("written");
  project.configure(R"(
    jobs:
      build: {run: ls; gate listed, cache: true}
      generate: {run: gate written; mkdir dist; echo > dist/a, cache: true}
  )");

  Started run = project.start({"run", "-j", "2", "--format", "json"});
  listed.await_arrivals();
  written.open();
  wait_until("the other job", [&] { return project.exists("dist/a"); });
  listed.open();

  const Finished finished = run.finish();
  CHECK(finished.job()["cache"]["reason"] == "it lists ., and dist was added while it ran");
  CHECK_THAT(finished.err, Contains("add generate to the needs of build"));
}

TEST_CASE("rule 5: the earlier state of declared outputs is no input, and ignored writes beside them are scratch") {
  const Project project;
  project.write(".gitignore", "out\nscratch\n");
  project.configure_build("test ! -e out/lib/a && mkdir -p out/lib && echo a > out/lib/a; echo s > scratch",
                          "{outputs: [out/lib]}");
  project.warm_up();

  project.sh("echo edited > out/lib/a; rm scratch");
  CHECK(project.restored());
  project.remove("out");
  CHECK(project.restored());
  CHECK(project.read("out/lib/a") == "a\n");
  CHECK_FALSE(project.exists("scratch"));
}

TEST_CASE("rule 6: observed outputs are followed through a folder's rename, and include deletions") {
  const Project project;
  project.configure_build(
      "mkdir -p dist/new/deep; echo a > dist/new/deep/a; rm -rf dist/final; mv dist/new dist/final; rm -f dist/old");
  project.write("dist/old", "old");
  project.warm_up();

  project.sh("rm -r dist/final");
  CHECK(project.restored());
  CHECK(project.sh("find dist -type f") == "dist/final/deep/a");
}

TEST_CASE("rule 6: what the job found where it then wrote is an input") {
  const Project project;
  project.configure_build(
      "extra=$(cat dist/extra); mkdir -p dist; [ -e dist/settings ] || echo default > dist/settings; cat "
      "dist/settings; echo $extra");
  project.warm_up();

  project.write("dist/settings", "mine\n");
  CHECK_THAT(project.assay({"run", "--output", "raw"}).out, StartsWith("mine"));

  project.sh("echo default > dist/settings; echo extra > dist/extra");
  CHECK(project.assay({"run", "--output", "raw"}).out == "default\nextra\n");
}

TEST_CASE("rule 6: jobs that share a new folder all hit on the second run") {
  const Project project;
  project.configure(R"(
    jobs:
      build: {run: tally build; mkdir -p dist; echo > dist/a, cache: true}
      other: {run: mkdir -p dist; echo > dist/b, needs: [build], cache: true}
  )");
  project.run();
  const Finished second = project.run();
  CHECK((second.job()["restored"] == true && second.job("other")["restored"] == true));
}

TEST_CASE("rule 6: a job that would empty its folder runs when something has been put there") {
  const Project project;
  project.configure_build("rm -rf dist; mkdir -p dist/deep; echo > dist/a");
  project.warm_up();

  project.write(GENERATE("dist/stray", "dist/deep/stray"));
  CHECK_FALSE(project.restored());
}

TEST_CASE("rule 6: a blind write still depends on what was in its way") {
  const Project project;
  project.write("dist/out", "old", 0755);
  project.configure_build("echo > temporary && rm temporary && echo new > dist/out");
  project.warm_up();

  project.remove("dist/out");
  project.run();
  CHECK(project.sh("stat -c %a dist/out") == "644");
  project.sh("mkdir temporary");
  project.run({}, {.status = 1});
}

TEST_CASE("rule 6: appending to a file that git does not ignore is never taken as done") {
  const Project project;
  project.configure_build("echo line >> journal");
  for (int run = 0; run < 3; ++run) {
    project.run();
  }
  CHECK(project.read("journal") == "line\nline\nline\n");
}

TEST_CASE("rule 6: an observed output that the user overwrote is not replaced by a restore") {
  const Project project;
  project.configure_build("mkdir -p dist; echo made > dist/a");
  project.warm_up();

  project.write("dist/a", "mine");
  CHECK_THAT(miss_reason(project), Contains("dist/a is among its outputs"));
}

TEST_CASE("rule 7: the order of times counts for a job that goes by it") {
  const std::string source = GENERATE("source", "../source");
  const Project project;
  project.write("Makefile", "dist/out: " + source + "\n\tmkdir -p dist; grep good $< > dist/out\n");
  project.write(source, "good");
  project.configure_build("make -s");
  project.warm_up();

  project.write(source, "bad");
  project.sh("touch -d 2001-01-01 " + source);
  project.warm_up();
  project.sh("touch " + source);
  CHECK(project.run({}, {.status = 1}).job()["state"] == "failed");
}

TEST_CASE("rule 7: restored files get new times in their recorded order") {
  const Project project;
  project.write("Makefile",
                "dist/a: dist/z\n\tsleep 0.02; cp dist/z dist/a\ndist/z: source\n\tmkdir -p dist; cp source dist/z\n");
  project.write("source", "1");
  project.configure_build("make -s");
  project.warm_up();

  project.sh(GENERATE("rm -r dist", "rm dist/z"));
  CHECK(project.restored());
  CHECK(project.sh("make -q && echo up to date") == "up to date");
}

TEST_CASE("rule 8: a change that a restore would not repeat is refused, with its path") {
  const Project project;
  project.write("source", "a");

  SECTION("a formatter") {
    project.configure_build("sed -i s/a/A/ source");
    CHECK_THAT(refused_as(project, "changed_source"), Contains("changed source") && Contains("cache.outputs"));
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
    CHECK_THAT(refused_as(project, "undeclared_output"), Contains("stray") && Contains(".gitignore"));
  }
  SECTION("a change outside the workspace") {
    project.configure_build("echo > ~/installed");
    CHECK_THAT(refused_as(project, "changed_outside"), Contains("~/installed") && Contains("cache.ignore"));
  }
  SECTION("a pipe") {
    project.configure_build("mkdir dist; mkfifo dist/pipe");
    CHECK_THAT(refused_as(project, "unstorable_output"), Contains("dist/pipe"));
  }
}

TEST_CASE("rule 8: two jobs that write one file side by side are both refused") {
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

TEST_CASE("rule 9: git's index counts by its entries, and nothing is restored into .git") {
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

TEST_CASE("rule 9: a crawl through .git counts only if the job speaks of it") {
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

TEST_CASE("rule 10: a job that talks to another process is stored only with network: true") {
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
  project.configure_build(ask + "; true");
  CHECK_THAT(refused_as(project, "connection"), Contains("daemon") && Contains("network: true"));

  project.configure_build(ask, "{network: true}");
  project.warm_up();
}

TEST_CASE("a job that needs ptrace runs again unobserved, once, and is not stored") {
  const Project project;
  project.write("main.c", "#include <sys/ptrace.h>\nint main(void) { return ptrace(PTRACE_TRACEME, 0, 0, 0) != 0; }");
  project.sh("cc main.c -o traced");
  project.configure_build("./traced");

  CHECK_THAT(refused_as(project, "needs_tracing"), Contains("observe: false"));
  CHECK(project.executions() == 2);
  CHECK(project.run().job()["cache"]["status"] == "refused");
  CHECK(project.executions() == 3);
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

TEST_CASE("a job may hard-link its inputs") {
  const Project project;
  project.write("src/a", "A");
  project.configure_build("mkdir dist; ln src/a dist/a", "{inputs: ['src/**'], outputs: [dist]}");
  project.warm_up();
}

TEST_CASE("a result is restored in another checkout unless something in it names this one") {
  Project project;
  share_cache(project);
  project.write("word", "A");
  project.write("pointer", project.path("word"));

  const auto [command, travels] = GENERATE(table<std::string, bool>({{"mkdir dist; cp word dist/", true},
                                                                     {"mkdir dist; pwd > dist/where", false},
                                                                     {"mkdir dist; ln -s $PWD/word dist/link", false},
                                                                     {"pwd", false},
                                                                     {"cat $(cat pointer)", false}}));
  project.configure_build(command);
  project.warm_up();
  CHECK(project.restored("build", second_checkout(project, "other")) == travels);
}

}  // namespace assay::test
