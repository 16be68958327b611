// What a restore puts in place, and the rule on the user's files.

#include "support/json.hpp"
#include "support/text.hpp"
#include "tests/harness/project.hpp"

namespace assay::test {
namespace {

std::string tree_of(const Project& project, const std::string& folder) {
  return project.sh("find " + folder + R"( -printf '%p %y %m %l\n' -type f -exec cksum {} + | sort)");
}

constexpr const char* every_kind_of_output =
    "mkdir -p dist/empty dist/real/deep; echo a > dist/real/deep/a; : > dist/nothing; seq 50000 > dist/large;"
    "echo x > dist/run; chmod 750 dist/run; chmod 700 dist/empty; ln -s real dist/link; ln -s nowhere dist/dangling;"
    "echo odd > \"dist/$(printf 'new\\nline\\377')\"";

}  // namespace

TEST_CASE("a restore brings back files, modes, links and empty folders") {
  const Project project;
  project.configure_build(every_kind_of_output, GENERATE("true", "{outputs: [dist]}"));
  project.warm_up();
  const std::string built = tree_of(project, "dist");

  project.remove("dist");
  CHECK(project.restored());
  CHECK(tree_of(project, "dist") == built);
}

TEST_CASE("a restore of declared outputs mends them and leaves what the user added") {
  const Project project;
  project.write("src/a", "source");
  project.configure_build(every_kind_of_output, "{outputs: [dist]}");
  project.warm_up();
  const std::string built = tree_of(project, "dist");

  project.sh(
      "cd dist; echo edited > run; mkdir uploads; echo precious > uploads/photo; rm large link;"
      "rm -r real; ln -s ../src real; rm nothing; ln ../src/a nothing; chmod 755 empty");
  CHECK(project.restored());
  CHECK(project.sh("cat dist/uploads/photo; rm -r dist/uploads") == "precious");
  CHECK(tree_of(project, "dist") == built);
  CHECK(project.sh("ls src; cat src/a") == "a\nsource");
}

TEST_CASE("a restore leaves a file that is already right alone") {
  const Project project;
  project.configure_build("mkdir dist; echo a > dist/a", "{outputs: [dist]}");
  project.warm_up();

  const std::string before = project.sh("stat -c '%i %y' dist/a");
  CHECK(project.restored());
  CHECK(project.sh("stat -c '%i %y' dist/a") == before);
}

TEST_CASE("before a real run the job's own files go, and no others") {
  const Project project;
  project.write("dist/by-hand");
  project.configure_build("ls dist; touch dist/$(cat name)", "{outputs: [dist]}");
  for (const char* name : {"first", "second"}) {
    project.write("name", name);
    CHECK(project.assay({"run", "--output", "raw"}).out == "by-hand\n");
  }
}

TEST_CASE("a formatter never comes to own a source") {
  const Project project;
  project.configure_build("for f in src/*; do tr a-z A-Z < $f > $TMPDIR/f; mv $TMPDIR/f $f; done", "{outputs: [src]}");
  project.sh(GENERATE("true", "rm -rf .git"));
  project.write("src/draft", "precious");

  for (const char* word : {"a", "b", "a", "c"}) {
    project.write("src/word", word);
    project.run();
    CHECK(project.read("src/draft") == "PRECIOUS");
    CHECK(lower_case(project.read("src/word")) == word);
  }
}

TEST_CASE("a wildcard in outputs does not make an installed file the job's") {
  const Project project;
  project.write(".gitignore", ".venv\n*_pb2.py\n");
  project.write(".venv/lib/any_pb2.py", "installed");
  project.configure_build("cp proto app_pb2.py", "{outputs: ['**/*_pb2.py']}");

  for (const char* text : {"1", "2", "1"}) {
    project.write("proto", text);
    project.run();
    CHECK(project.read("app_pb2.py") == text);
    CHECK(project.read(".venv/lib/any_pb2.py") == "installed");
  }
}

TEST_CASE("a file that a failed job moved aside is not its own") {
  const Project project;
  project.write(".gitignore", ".env*\ndist\n");
  project.write(".env", "precious");
  project.configure_build("mkdir -p dist; echo > dist/a; [ ! -e .env ] || { mv .env .env.bak; exit 1; }",
                          "{outputs: [dist]}");

  project.run({}, {.status = 1});
  project.warm_up();
  project.run({"--force"});
  CHECK(project.read(".env.bak") == "precious");
}

TEST_CASE("an output that has since been committed is never deleted") {
  const Project project;
  project.configure_build("mkdir -p gen; touch gen/$(cat name)", "{outputs: [gen]}");
  for (const char* name : {"first", "second"}) {
    project.write("name", name);
    project.run();
  }

  project.commit();
  project.write("name", "first");
  project.run();
  CHECK(project.sh("ls gen") == "first\nsecond");
}

TEST_CASE("a restore that changes files waits for the job's locks") {
  Project project;
  const Gate& holding = project.gate("holding");
  const Gate& late = project.gate("late");
  project.configure(R"(
    jobs:
      build: {run: tally build; mkdir -p dist; echo > dist/a, cache: true, locks: [dist], needs: [late]}
      late: {run: test -z "$HOLD" || gate late}
      marker: {run: "true", needs: [late]}
      holder: {run: rm dist/a; gate holding; test ! -e dist/a, locks: [dist]}
  )");
  project.warm_up();

  Started run = project.start({"run", "-j", "4", "--format", "json"}, {.env = {{"HOLD", "1"}}});
  holding.await_arrivals();
  late.open();
  run.await_output("marker: passed");
  holding.open();
  CHECK(run.finish().job()["restored"] == true);
  CHECK(project.exists("dist/a"));
}

TEST_CASE("files written by hand survive among declared outputs, and steer the job") {
  const Project project;
  project.write("word", "A");
  project.configure_build("mkdir -p gen; cp word gen/; ls gen", "{outputs: [gen]}");
  project.warm_up();

  project.write("gen/draft", "precious");
  if (GENERATE(true, false)) {
    project.git({"add", "gen/draft"});
  }

  for (const char* word : {"A", "B", "A"}) {
    project.write("word", word);
    CHECK(project.assay({"run", "--output", "raw"}).out == "draft\nword\n");
    CHECK(project.read("gen/word") == word);
    CHECK(project.read("gen/draft") == "precious");
  }
  CHECK(project.executions() == 3);

  project.remove("gen/draft");
  CHECK(project.assay({"run", "--output", "raw"}).out == "word\n");
}

TEST_CASE("an edited output that git does not ignore makes the job run, and is not rolled back") {
  const Project project;
  project.configure_build("mkdir -p gen; [ -e gen/a ] || echo made > gen/a", "{outputs: [gen]}");
  project.warm_up();

  project.write("gen/a", "edited");
  CHECK_FALSE(project.restored());
  CHECK(project.read("gen/a") == "edited");
}

TEST_CASE("a tracked file is never emptied away, even in an ignored folder") {
  const Project project;
  project.write("dist/tracked", "precious");
  project.git({"add", "--force", "dist/tracked"});
  project.configure_build("echo a > dist/a", "{outputs: [dist]}");
  project.warm_up();
  CHECK(project.read("dist/tracked") == "precious");
}

TEST_CASE("another repository inside the outputs keeps its files") {
  const Project project;
  project.sh("git init -q dist; echo precious > dist/page");
  project.configure_build("echo a > dist/a", "{outputs: [dist]}");
  project.run();
  project.run({"--force"});
  CHECK(project.read("dist/page") == "precious\n");
  CHECK(project.exists("dist/.git/HEAD"));
}

TEST_CASE("outputs inside another repository's folder leave its files alone") {
  const Project project;
  project.sh("git init -q dist; mkdir dist/pages; echo precious > dist/pages/hand.html");
  project.configure_build("echo a > dist/pages/a.html",
                          GENERATE("{outputs: [dist/pages]}", "{outputs: ['**/*.html']}"));
  project.warm_up();
  CHECK(project.read("dist/pages/hand.html") == "precious\n");
}

TEST_CASE("a wildcard in outputs does not lead into installed packages") {
  const Project project;
  project.write("node_modules/tool/dist/index.js", "1");
  project.configure_build("mkdir -p dist/node_modules; cp node_modules/tool/dist/index.js dist/node_modules/",
                          "{outputs: ['**/dist']}");
  project.warm_up();

  project.remove("dist");
  CHECK(project.restored());
  CHECK(project.read("dist/node_modules/index.js") == "1");
  project.write("node_modules/tool/dist/index.js", "2");
  CHECK_FALSE(project.restored());
}

TEST_CASE("outputs behind a link that leads out of the workspace must still be there for a hit") {
  const Project project;
  project.sh("mkdir -p ../elsewhere/sub; echo precious > ../elsewhere/sub/own; ln -s ../elsewhere gen");
  project.configure_build("echo a > gen/sub/a",
                          GENERATE("{outputs: [gen/sub]}", "{outputs: [gen]}", "{outputs: ['gen/*/a']}"));
  project.warm_up();

  project.remove("../elsewhere/sub/a");
  CHECK_FALSE(project.restored());
  CHECK(project.read("../elsewhere/sub/own") == "precious\n");
}

TEST_CASE("outside git, only what a recorded result left is replaced") {
  const Project project;
  project.remove(".git");
  project.configure_build("mkdir -p dist; cat word > dist/$(cat word)", "{outputs: [dist]}");
  project.write("dist/own", "precious");

  for (const char* word : {"a", "b", "a"}) {
    project.write("word", word);
    project.run();
    CHECK(project.sh("ls dist") == std::string(word) + "\nown");
  }
  CHECK(project.executions() == 2);
}

TEST_CASE("an ordinary user can empty and restore read-only outputs") {
  Project project;
  project.drop_privileges();
  project.configure_build("mkdir -p dist/locked; cp word dist/locked/; chmod -R a-w dist", "{outputs: [dist]}");

  for (const char* word : {"A", "B", "A"}) {
    project.sh(std::string("printf ") + word + " > word");
    project.run();
    CHECK(project.read("dist/locked/word") == word);
    CHECK(project.sh("stat -c %a dist dist/locked dist/locked/word") == "555\n555\n444");
  }
  CHECK(project.executions() == 2);
}

TEST_CASE("an input that may not be read counts as such") {
  Project project;
  project.drop_privileges();
  project.sh("mkdir src; echo secret > src/a; chmod 000 src/a");
  project.configure_build("cat src/a || true", GENERATE("true", "{inputs: ['src/**']}"));
  project.warm_up();

  project.sh("chmod 644 src/a");
  CHECK(project.assay({"run", "--output", "raw"}).out == "secret\n");
}

TEST_CASE("an output that is edited just before its removal is left alone") {
  const Project project;
  project.configure_build("mkdir -p made; test -e made/$(cat name) || cp name made/$(cat name)", "{outputs: [made]}");
  for (const char* name : {"first", "second"}) {
    project.write("name", name);
    project.warm_up();
  }

  // Git is asked after a file has been judged by its content, for a restore as for a run.
  project.write("name", GENERATE("first", "third"));
  project.write(project.home() + "/bin/git",
                "#!/bin/sh\ncase $* in *ls-files*) echo mine > made/second;; esac\nPATH=${PATH#*:} exec git \"$@\"",
                0755);
  project.run();
  CHECK(project.read("made/second") == "mine\n");
}

}  // namespace assay::test
