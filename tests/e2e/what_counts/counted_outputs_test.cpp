// What is an output, as docs/guarantee.md has it.
#include "tests/e2e/what_counts/miss_reason.hpp"

namespace assay::test {

TEST_CASE("the earlier state of declared outputs is no input, and an ignored file beside them is restored too") {
  const Project project;
  project.write(".gitignore", "out\nscratch\n");
  project.configure_build("test ! -e out/lib/a && mkdir -p out/lib && echo a > out/lib/a; echo s > scratch",
                          "{outputs: [out/lib]}");
  project.warm_up();

  project.sh("rm scratch");
  CHECK(project.restored());
  project.remove("out");
  CHECK(project.restored());
  CHECK(project.read("out/lib/a") == "a\n");
  CHECK(project.read("scratch") == "s\n");
}

TEST_CASE("observed outputs are followed through a folder's rename, and a restore deletes no given file") {
  const Project project;
  project.configure_build(
      "mkdir -p dist/new/deep; echo a > dist/new/deep/a; rm -rf dist/final; mv dist/new dist/final; rm -f dist/old");
  project.write("dist/old", "old");
  project.warm_up();

  project.sh("rm -r dist/final");
  CHECK(project.restored());
  CHECK(project.sh("find dist -type f") == "dist/final/deep/a");

  project.write("dist/old", "old");
  CHECK_FALSE(project.restored());
}

TEST_CASE("what the job found where it then wrote is an input") {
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

TEST_CASE("jobs that share a new folder all hit on the second run") {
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

TEST_CASE("a job that would empty its folder runs when something has been put there") {
  const Project project;
  project.configure_build("rm -rf dist; mkdir -p dist/deep; echo > dist/a");
  project.warm_up();

  project.write(GENERATE("dist/stray", "dist/deep/stray"));
  CHECK_FALSE(project.restored());
}

TEST_CASE("a blind write still depends on what was in its way") {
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

TEST_CASE("a copy that kept the mode of an earlier one is not restored into a clean checkout") {
  const Project project;
  project.write("tool", "text");
  project.configure_build("mkdir -p dist; cp tool dist/");
  project.run();
  project.sh("chmod 755 tool");
  project.warm_up();

  project.remove("dist");
  project.run();
  CHECK(project.sh("stat -c %a dist/tool") == "755");
}

TEST_CASE("appending to a file that git does not ignore is never taken as done") {
  const Project project;
  project.configure_build("echo line >> journal");
  for (int run = 0; run < 3; ++run) {
    project.run();
  }
  CHECK(project.read("journal") == "line\nline\nline\n");
}

TEST_CASE("an observed output that the user overwrote is not replaced by a restore") {
  const Project project;
  project.configure_build("mkdir -p dist; echo made > dist/a");
  project.warm_up();

  project.write("dist/a", "mine");
  CHECK_THAT(miss_reason(project), Contains("dist/a is among its outputs"));
}

TEST_CASE("the order of times counts for a job that goes by it") {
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

TEST_CASE("so it does for a job that compares times with its own notes") {
  const Project project;
  project.write("build.py", R"(
import os, shutil
os.makedirs("dist", exist_ok=True)
open("dist/lock", "a")
if not os.path.exists("dist/note") or os.stat("src/main").st_mtime > os.stat("dist/note").st_mtime:
    shutil.copy("src/main", "dist/note")
assert open("dist/note").read() == "good"
)");
  project.write("src/main", "good");
  project.configure_build("python3 build.py");
  project.sh(GENERATE("true", "python3 build.py"));
  project.warm_up();

  project.write("src/main", "bad");
  project.sh("touch -d 2001-01-01 src/main");
  project.warm_up();
  project.sh("touch src/main");
  CHECK(project.run({}, {.status = 1}).job()["state"] == "failed");
}

TEST_CASE("restored files get new times in their recorded order") {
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

}  // namespace assay::test
