// What is an input, as docs/guarantee.md has it.
#include "support/file_status.hpp"
#include "tests/e2e/what_counts/miss_reason.hpp"

namespace assay::test {
namespace {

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

TEST_CASE("reads, programs, failed probes, listings and links are inputs, wherever they are") {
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
  CHECK(reason_after("touch absent") == "a file is in the way of absent/deep");
  project.sh("rm absent; mkdir absent");
  CHECK(project.restored());
  CHECK(reason_after("touch absent/deep") == "absent/deep was added");
  CHECK(reason_after("touch ~/.toolrc") == "~/.toolrc was added");
  CHECK(reason_after("echo true >> ~/bin/tool") == "~/bin/tool changed");
  CHECK(reason_after("echo 2 > ../outside/f") == "../outside/f changed");

  project.sh("echo > v1/f; echo > unrelated; echo > ../outside/other; echo more > listed/new");
  CHECK(project.restored());
}

TEST_CASE("a search through the folders above holds for another checkout's own folders") {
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

TEST_CASE("several manifests stand side by side") {
  const Project project;
  project.sh("echo a > a; echo b > b");
  project.configure_build("cat $(cat choice)");
  for (const char* choice : {"a", "b", "a", "b"}) {
    project.write("choice", choice);
    CHECK(project.assay({"run", "--output", "raw"}).out == std::string(choice) + "\n");
  }
  CHECK(project.executions() == 2);
}

TEST_CASE("a file that was only looked at depends on its content") {
  const Project project;
  project.write("source", "1");
  project.configure_build("test -f source");
  project.warm_up();

  project.write("source", "2");
  CHECK(miss_reason(project) == "source changed");
}

TEST_CASE("litter, tool state and ignored globs do not count, but programs do") {
  const Project project;
  project.write(project.tmp() + "/program", "#!/bin/sh\n", 0755);
  project.configure_build(
      "mkdir -p ~/.cache/go-build; for f in $TMPDIR/f ~/.cache/go-build/f ~/.history run.log; do date +%N >> $f; done;"
      "cat /proc/uptime > /dev/null; ls . ~ > /dev/null; $TMPDIR/program",
      "{ignore: ['*.log', '~/.history']}");
  project.warm_up();

  project.sh("for f in $TMPDIR/f ~/.cache/go-build/f ~/.history run.log other.log; do echo > $f; done");
  CHECK(project.restored());
  project.sh("echo true >> $TMPDIR/program");
  CHECK_FALSE(project.restored());
}

TEST_CASE("a given file counts wherever it lies") {
  const std::string file = GENERATE("~/.cache/models/one", "~/.npm/_npx/tool", "$TMPDIR/handed");
  const Project project;
  project.sh(fmt::format("mkdir -p $(dirname {0}); echo good > {0}", file));
  project.configure_build("grep -q good " + file);
  project.warm_up();

  project.sh("echo bad > " + file);
  CHECK_FALSE(project.restored("build", {.status = 1}));
}

TEST_CASE("a file that is handed over in the temporary folder must be there for a hit") {
  const Project project;
  project.configure(R"(
    jobs:
      build: {run: tally build; cp word $TMPDIR/package; mktemp, cache: true}
      test: {run: cat $TMPDIR/package, needs: [build], cache: true}
  )");
  const auto handed_over = [&] { return project.assay({"run", "--output", "raw"}).out.back(); };

  for (const char* word : {"A", "B", "A"}) {
    project.write("word", word);
    CHECK(handed_over() == *word);
  }
  project.sh("rm $TMPDIR/tmp.*");
  CHECK(project.restored());
  project.sh("rm $TMPDIR/package");
  CHECK(handed_over() == 'A');
}

TEST_CASE("one job's ignore is not another's") {
  const Project project;
  project.write("src/a");
  project.configure(R"(
    jobs:
      first: {run: ls src > /dev/null, cache: {ignore: ["src/*.tmp"]}}
      second: {run: ls src > /dev/null, cache: true, needs: [first]}
  )");
  project.run();

  project.write("src/b.tmp");
  wait_until("the folder's times to be trusted",
             [&] { return !status_of(project.path("src")).is_fresh(wall_clock_ns()); });
  const Finished run = project.run();
  CHECK(run.job("first")["restored"] == true);
  CHECK(run.job("second")["restored"] == false);
}

TEST_CASE("the workspace counts although it lies in the temporary folder") {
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

TEST_CASE("a project in a temporary or cache folder depends on its other folders") {
  Project project;
  project.env()[GENERATE("TMPDIR", "XDG_CACHE_HOME")] = project.scratch();
  project.write("../lib/word", "1");
  project.configure("jobs: {build: {run: 'cat $(dirname $PWD)/lib/word', cache: true}}");
  project.run();
  CHECK(project.run().job()["restored"] == true);

  project.write("../lib/word", "2");
  CHECK(project.assay({"run", "--output", "raw"}).out == "2");
}

TEST_CASE("a listing leaves out what the job creates, and nothing else") {
  const Project project;
  project.configure_build("ls > /dev/null; mkdir -p dist; echo a > dist/a; ls dist; touch temporary; rm temporary");
  project.warm_up();

  project.write("dist/foreign");
  CHECK(miss_reason(project) == "dist/foreign was added");
}

TEST_CASE("a job may list a folder in which it rewrites a file with the same bytes") {
  const Project project;
  project.write("README.md", "text");
  project.configure_build("ls; sed -i s/old/new/ README.md");
  project.warm_up();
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
                                                                     {"echo $PWD-backup", false},
                                                                     {"cat $(cat pointer)", false}}));
  project.configure_build(command);
  project.warm_up();
  CHECK(project.restored("build", second_checkout(project, "other")) == travels);
}

TEST_CASE("a log that is restored in another checkout names that one") {
  Project project;
  share_cache(project);
  project.configure_build(
      R"(printf '\033[1m%s\n' $PWD; printf %s ${PWD%/*} >&2; seq 9000; printf %s /work/a >&2; printf %s $PWD)");
  project.warm_up();

  const With other = second_checkout(project, "other");
  const Finished run = project.assay({"run", "--output", "raw"}, other);
  CHECK_THAT(run.out, StartsWith("\x1b[1m" + other.folder + "\n1\n") && EndsWith("9000\n" + other.folder));
  CHECK_THAT(run.err, Contains(other.folder + "/a"));
  CHECK(project.executions() == 1);
}

}  // namespace assay::test
