// What observation says of each kind of call on files.
#include <fmt/core.h>

#include <algorithm>

#include "sandbox/work_tree.hpp"
#include "tests/sandbox/sandbox_rig.hpp"

namespace assay::test {

TEST_CASE("observation tells reads, probes, looks and listings apart") {
  SandboxRig rig;
  rig.sh("mkdir src; touch read looked both unread src/a; mkdir src/b");
  const auto seen =
      rig.observe("cat read; [ -f looked ]; [ -f both ] && : < both; cat gone/a/b; cat read/x; echo src/*");

  CHECK(seen.facts("read") == "consulted opened");
  CHECK(seen.facts("looked") == "consulted only_looked");
  CHECK(seen.facts("both") == "consulted opened");
  CHECK(seen.facts("unread") == "untouched");
  CHECK(seen.facts("gone") == "missing consulted");
  CHECK(seen.facts("gone/a/b") == "missing consulted");
  CHECK(seen.facts("read/x") == "untouched");
  CHECK(seen.at("read").before == status_of(rig.path("read")));
  CHECK(seen.at("src").listing == std::vector<FolderEntry>{{"a", FileKind::file}, {"b", FileKind::folder}});
  CHECK(std::ranges::is_sorted(seen.observation.accesses, {}, &Access::path));
}

TEST_CASE("a folder is named if a call ends there or needs it, and not if calls only pass through") {
  SandboxRig rig;
  rig.sh("mkdir passed looked filled left; touch passed/file plain");
  const auto seen = rig.observe("cat passed/file gone/deep/file left/../plain/x; [ -d looked ]; : > filled/new");

  for (const char* name : {"passed/file", "gone/deep/file", "looked", "filled", "left", "plain"}) {
    INFO(name);
    CHECK(seen.at(name).named);
  }
  for (const char* name : {"passed", "gone", "gone/deep"}) {
    INFO(name);
    CHECK_FALSE(seen.at(name).named);
  }
}

TEST_CASE("a path is asked for unless the same process has listed its folder") {
  SandboxRig rig;
  rig.sh("mkdir d; touch d/early d/met d/by_child");
  const auto seen = rig.observe_python(R"(
os.stat("d/early")
for name in os.listdir("d"): os.stat("d/" + name)
os.system("cat d/by_child"))");

  CHECK(seen.at("d/early").asked_for);
  CHECK(seen.at("d/by_child").asked_for);
  CHECK_FALSE(seen.at("d/met").asked_for);
}

TEST_CASE("observation knows whether a file's bytes could live on, and whether it was appended to") {
  SandboxRig rig;
  rig.sh("for f in read append edit moved linked looked over gone; do printf old > $f; done");
  const auto seen = rig.observe(
      "cat read; echo >> append; : <> edit; mv moved there; ln linked alias;"
      "[ -f looked ]; echo > over; echo >> over; cat over; unlink gone");

  for (const std::string name : {"read", "append", "edit", "moved", "linked"}) {
    INFO(name);
    CHECK(seen.at(name).content_used);
    CHECK(seen.at(name).appended == (name == "append"));
  }
  for (const char* name : {"looked", "over", "gone"}) {
    INFO(name);
    CHECK_FALSE(seen.at(name).content_used);
    CHECK_FALSE(seen.at(name).appended);
  }
}

TEST_CASE("a look counts for the process that took it, with all its threads") {
  SandboxRig rig;
  rig.sh("touch by_child by_thread");
  const auto seen = rig.observe_python(R"(
import threading
os.stat("by_child"); os.system("cat by_child")
os.stat("by_thread"); threading.Thread(target=open, args=["by_thread"]).start())");

  CHECK(seen.facts("by_child") == "consulted opened only_looked");
  CHECK(seen.facts("by_thread") == "consulted opened");
}

TEST_CASE("observation knows whether a write depended on what was there") {
  SandboxRig rig;
  rig.sh("for f in over append edit gone mode; do printf old > $f; done; mkdir there");
  const auto seen = rig.observe(
      "echo > new; cat new; echo > over; cat over; echo >> append; : <> edit; unlink gone; chmod 600 mode;"
      "mkdir there made; unlink absent; ln -s x link; echo > nowhere/file; true");

  CHECK(seen.facts("new") == "missing opened written");
  CHECK(seen.facts("over") == "opened written");
  CHECK(seen.facts("append") == "consulted written");
  CHECK(seen.facts("edit") == "consulted opened written");
  CHECK(seen.facts("gone") == "consulted written");
  CHECK(seen.facts("there") == "consulted");
  CHECK(seen.facts("made") == "missing consulted written");
  CHECK(seen.facts("absent") == "missing consulted");
  CHECK(seen.facts("link") == "missing consulted written");
  CHECK(seen.facts("nowhere") == "missing consulted");
  CHECK(seen.facts("nowhere/file") == "missing written");
  for (const char* name : {"over", "append", "edit", "gone", "mode"}) {
    CHECK(seen.at(name).content == sha256("old"));
  }
}

TEST_CASE("a file that the job failed to replace is still consulted") {
  SandboxRig rig;
  rig.sh("touch kept other");
  const auto seen = rig.observe_python(R"(
libc.open(b"kept", os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_DIRECTORY, 0o644)
open("kept"))");

  CHECK(seen.facts("kept") == "consulted opened written");
}

TEST_CASE("links on the way are observed, the job's own too") {
  SandboxRig rig;
  rig.sh(
      "mkdir -p v1/deep v2; touch v1/f v2/f v2/g v1/up; ln -s v1 current; ln -s v1/deep deep; ln -s loop loop;"
      "ln -s unread label; ln -s created dangling");
  const auto seen = rig.observe(
      "cat current/f deep/../up loop; readlink label; echo > dangling; ln -sfn v2 current; cat current/f;"
      "ln -s \"$PWD/v2\" mine; cat mine/g");

  for (const char* name : {"v1/f", "v1/up", "v2/f", "v2/g"}) {
    CHECK(seen.facts(name) == "consulted opened");
  }
  CHECK(seen.at("current").content == sha256("v1"));
  CHECK(seen.facts("deep") == "consulted");
  CHECK(seen.facts("loop") == "consulted");
  CHECK(seen.facts("label") == "consulted");
  CHECK(seen.facts("unread") == "untouched");
  CHECK(seen.facts("dangling") == "consulted");
  CHECK(seen.facts("created") == "missing written");
}

TEST_CASE("paths are followed from descriptors, new folders and /proc") {
  SandboxRig rig;
  rig.sh("mkdir -p d/e; cd d; touch at in_proc cwd fcwd by_cwd by_fd by_root by_dev confined statx listed e/x");
  const auto seen = rig.observe_python(R"(
import struct
d = os.open("d", os.O_PATH); root = os.getcwd()
os.open("at", os.O_RDONLY, dir_fd=d)
assert libc.statx(d, b"statx", 0x1000, 0, ctypes.create_string_buffer(256)) == 0
assert libc.syscall(437, d, b"/../confined", struct.pack("QQQ", 0, 0, 0x10), ctypes.c_long(24)) >= 0
open(f"/proc/self/fd/{d}/by_fd"); open(f"/dev/fd/{d}/by_dev"); open(f"/proc/{os.getpid()}/root{root}/d/by_root")
os.open(f"self/fd/{d}/in_proc", os.O_RDONLY, dir_fd=os.open("/proc", os.O_PATH))
os.chdir("d"); open("cwd"); open("/proc/thread-self/cwd/by_cwd")
os.chdir("e"); open("x"); os.fchdir(d); open("fcwd")
os.rename("../d", "../moved"); open("listed"))");

  for (const char* name : {"at", "in_proc", "confined", "by_fd", "by_dev", "by_root", "cwd", "by_cwd", "e/x", "fcwd"}) {
    INFO(name);
    CHECK(seen.at(std::string("d/") + name).opened);
  }
  CHECK(seen.at("d/statx").only_looked_at);
  CHECK(seen.at("moved/listed").opened);
  CHECK(std::ranges::none_of(seen.observation.accesses, [](const Access& access) {
    return access.path.starts_with("/proc") || access.path.starts_with("/dev");
  }));
}

TEST_CASE("a change through a descriptor that was opened for reading is a write") {
  SandboxRig rig;
  rig.sh("touch mode times attribute owner untouched");
  const auto seen = rig.observe_python(R"(
def reading(name): return os.open(name, os.O_RDONLY)
os.fchmod(reading("mode"), 0o600); os.utime(reading("times")); os.fchown(reading("owner"), -1, -1)
libc.fsetxattr(reading("attribute"), b"user.a", b"b", ctypes.c_size_t(1), 0); os.fstat(reading("untouched")))");

  for (const char* name : {"mode", "times", "attribute", "owner"}) {
    CHECK(seen.facts(name) == "consulted opened written");
  }
  CHECK(seen.facts("untouched") == "consulted opened");
}

TEST_CASE("a renamed folder writes all that it holds, at both places") {
  SandboxRig rig;
  rig.sh("mkdir -p old/sub; printf a > old/sub/a; printf t > target");
  const auto seen = rig.observe_python(R"(
os.rename("old", "new"); open("new/sub/a")
os.mkdir("tmp"); open("tmp/b", "w"); os.rename("tmp", "done")
open("draft", "w"); os.rename("draft", "target"))");

  CHECK(seen.facts("old/sub") == "consulted written listed");
  CHECK(seen.facts("old/sub/a") == "consulted written");
  CHECK(seen.at("old/sub/a").content == sha256("a"));
  CHECK(seen.facts("new/sub/a") == "missing opened written");
  CHECK(seen.facts("done/b") == "missing written");
  CHECK(seen.facts("target") == "written");
  CHECK(seen.at("target").content == sha256("t"));
}

TEST_CASE("a hard link reads its source, and each name keeps the first content") {
  SandboxRig rig;
  rig.sh("printf s > source; printf t > twin1; ln twin1 twin2");
  const auto seen = rig.observe_python(R"(
os.link("source", "alias"); open("alias", "w").write("changed")
open("twin1"); open("twin2"); os.unlink("twin1"); os.unlink("twin2"))");

  CHECK(seen.facts("source") == "consulted opened written");
  CHECK(seen.at("source").content == sha256("s"));
  CHECK(seen.facts("twin2") == "consulted opened written");
  CHECK(seen.at("twin2").content == sha256("t"));
}

TEST_CASE("what the job does under one name of a file leaves its other names stable") {
  SandboxRig rig;
  rig.sh("printf old > a; for name in b c d e read; do ln a $name; done");
  wait_until("the file's ageing", [&] { return !status_of(rig.path("a")).is_fresh(wall_clock_ns()); });
  const auto seen = rig.observe_python(R"(
os.stat("b"); os.stat("c"); open("read")
os.link("a", "new"); os.stat("d"); os.unlink("new"); os.unlink("e"); os.unlink("d")
open("b", "a").write("er"); os.unlink("c"))");

  for (const char* name : {"a", "b", "c", "d", "e", "read"}) {
    INFO(name);
    CHECK(seen.at(name).content == sha256("old"));
    CHECK_FALSE(seen.at(name).unstable);
  }
}

TEST_CASE("somebody else's write to a file with several names is unstable") {
  SandboxRig rig;
  rig.sh("printf old > a; ln a b");
  Launch launch = rig.shell("cat b; rm a; " + rig.gate("go").command() + "; rm b");
  launch.observe = true;
  const auto process = rig.begin(launch);
  rig.gate("go").await_arrivals();
  rig.sh("printf er >> b");
  rig.gate("go").open();
  const Sighting seen{rig.root(), {}, rig.await_end(*process).exit.observation.value()};

  CHECK_FALSE(seen.at("a").unstable);
  CHECK(seen.at("b").unstable);
}

TEST_CASE("a program's interpreter, loader and search are observed") {
  SandboxRig rig;
  rig.compile("inner", "int main(void) { return 0; }");
  rig.write("middle", "#! ./inner -x\n", 0755);
  rig.write("bin/tool", "#!./middle\n", 0755);
  const auto seen =
      rig.execute({.argv = {"tool"}, .root = rig.root(), .env = {{"PATH", "first:bin"}}, .observe = true});
  const Sighting sighting{rig.root(), {}, seen.exit.observation.value()};

  CHECK(sighting.facts("first") == "missing consulted");
  for (const char* name : {"bin/tool", "middle", "inner"}) {
    CHECK(sighting.facts(name) == "consulted opened executed");
  }
  CHECK(std::ranges::any_of(sighting.observation.accesses, [](const Access& access) {
    return access.executed && access.path.find("/ld-") != std::string::npos;
  }));
}

TEST_CASE("the search for a job's first program ends where the job's own would") {
  SandboxRig rig;
  rig.write("empty/other");
  rig.write("unrunnable/tool", "#!/bin/sh\necho unrunnable");
  rig.write("near/tool", "#!/bin/sh\necho near", 0755);
  rig.write("far/tool", "#!/bin/sh\necho far", 0755);

  const std::string near = GENERATE(true, false) ? rig.path("near") : "/proc/self/cwd/near";
  const std::string path = fmt::format("{0}/gone/bin:{0}/empty:{1}:{0}/far", rig.root(), near);
  const std::string start = GENERATE(true, false) ? rig.path("unrunnable:") : "";
  const auto seen =
      rig.execute({.argv = {"tool"}, .root = rig.root(), .env = {{"PATH", start + path}}, .observe = true});
  const Sighting sighting{rig.root(), {}, seen.exit.observation.value()};

  CHECK(seen.out == "near\n");
  CHECK(sighting.facts("gone") == "missing consulted");
  CHECK(sighting.facts("empty/tool") == "missing consulted");
  CHECK(sighting.facts("far") == "untouched");
}

TEST_CASE("a static program is observed in its threads and its vfork children") {
  SandboxRig rig;
  rig.compile("raw", R"(
    #include <pthread.h>
    #include <sys/syscall.h>
    #include <unistd.h>
    static void* probe(void* name) { syscall(SYS_openat, -100, name, 0); return 0; }
    int main(void) {
      pthread_t thread;
      pthread_create(&thread, 0, probe, "by_thread");
      pthread_join(thread, 0);
      if (vfork() == 0) { probe("by_child"); _exit(0); }
      probe((void*)8);
    })",
              "-static -pthread");
  const auto seen = rig.observe("./raw");

  CHECK(seen.facts("by_thread") == "missing consulted");
  CHECK(seen.facts("by_child") == "missing consulted");
}

TEST_CASE("a path that leaves the workspace by .. is marked") {
  SandboxRig rig;
  rig.sh("mkdir sub; touch inside");
  const auto seen =
      rig.observe("cat sub/../inside ../above " + rig.scratch() + "/absolute; cd -P ..; cat after_cd; true");

  CHECK(seen.facts("inside") == "consulted opened");
  CHECK(seen.facts(rig.scratch() + "/above") == "missing consulted climbed");
  CHECK(seen.facts(rig.scratch() + "/after_cd") == "missing consulted climbed");
  CHECK(seen.facts(rig.scratch() + "/absolute") == "missing consulted");
}

TEST_CASE("what somebody else changes between two touches is unstable") {
  SandboxRig rig;
  rig.write("edited", "1");
  Launch launch = rig.shell("cat late edited; " + rig.gate("go").command() + "; cat late; echo > edited");
  launch.observe = true;
  const auto process = rig.begin(launch);
  rig.gate("go").await_arrivals();
  rig.write("late");
  rig.write("edited", "22");
  rig.gate("go").open();
  const Sighting seen{rig.root(), {}, rig.await_end(*process).exit.observation.value()};

  CHECK(seen.at("late").unstable);
  CHECK(seen.at("edited").unstable);
}

TEST_CASE("git's index is remembered by its entries") {
  SandboxRig rig;
  rig.commit();
  const Digest entries = git_index_digest(rig.path(".git/index"));
  const auto seen = rig.observe("touch -d 2020-01-01 .gitignore; git status");

  CHECK(seen.at(".git/index").written);
  CHECK(seen.at(".git/index").content == entries);
}

TEST_CASE("files in /dev/shm are observed, and devices are not") {
  SandboxRig rig;
  const TemporaryFolder folder("/dev/shm");
  const std::string file = real_path(folder.path()) + "/file";
  const auto seen = rig.observe("cat /dev/null > " + file);

  CHECK(seen.facts(file) == "missing written");
  CHECK(seen.facts("/dev/null") == "untouched");
}

}  // namespace assay::test
