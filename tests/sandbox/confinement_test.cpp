// The real program where the machine holds something back: privileges, ptrace, seccomp, descriptors, processes.
#include <algorithm>
#include <csignal>

#include "support/json.hpp"
#include "tests/sandbox/sandbox_rig.hpp"

namespace assay::test {
namespace {

/// `confine CALL... -- PROGRAM...` forbids those calls, as a container does. The call `listener` takes the one seccomp
/// listener that a process can have, as WSL does.
constexpr std::string_view confine_source = R"(
  #include <errno.h>
  #include <seccomp.h>
  #include <string.h>
  #include <sys/wait.h>
  #include <unistd.h>
  int main(int count, char** words) {
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    for (++words; strcmp(*words, "--") != 0; ++words) {
      int listens = strcmp(*words, "listener") == 0;
      int call = seccomp_syscall_resolve_name(listens ? "acct" : *words);
      if (seccomp_rule_add(filter, listens ? SCMP_ACT_NOTIFY : SCMP_ACT_ERRNO(EPERM), call, 0) != 0) return 99;
    }
    if (seccomp_load(filter) != 0) return 99;
    if (fork() == 0) execv(words[1], words + 1);
    return wait(&count) < 0 ? 99 : WEXITSTATUS(count);
  })";

Json run_confined(const SandboxRig& rig, const std::string& calls, const std::string& command) {
  if (!rig.exists("../confine")) {
    rig.compile("../confine", confine_source, "-lseccomp");
  }
  return Json::parse(rig.sh("../confine " + calls + " -- ../assay " + command + " --format json"));
}

/// Where any user can run it.
void copy_assay_beside(const SandboxRig& rig) {
  rig.sh("cp '" + assay_binary() + "' ../assay");
}

Json doctor_check(const Json& report, const std::string& name) {
  for (const Json& check : report.at("checks")) {
    if (check.at("name") == name) {
      return check;
    }
  }
  return {};
}

std::string many_jobs(int count, const std::string& command) {
  std::string yaml = "jobs:\n";
  for (int number = 0; number < count; ++number) {
    yaml += "  job" + std::to_string(number) + ": {run: \"" + command + "\"}\n";
  }
  return yaml;
}

}  // namespace

TEST_CASE("an ordinary user's jobs are observed without namespaces or a listener") {
  SandboxRig rig;
  copy_assay_beside(rig);
  rig.write("input", "1");
  rig.configure_build("cat input");
  rig.drop_privileges();
  const std::string calls = GENERATE("unshare setns pidfd_getfd", "listener");

  CHECK(run_confined(rig, calls, "run")["jobs"][0]["cache"]["stored"] == true);
  CHECK(run_confined(rig, calls, "run")["jobs"][0]["restored"] == true);
  rig.write("input", "2");
  CHECK(run_confined(rig, calls, "run")["jobs"][0]["restored"] == false);
  CHECK(doctor_check(run_confined(rig, calls, "doctor"), "observation")["works"] == true);
}

TEST_CASE("an ordinary user's sanitized test runs once and is stored, with or without a listener") {
  SandboxRig rig;
  copy_assay_beside(rig);
  rig.compile("checked", "int main(void) { return 0; }", "-fsanitize=address");
  rig.configure_build("./checked");
  rig.drop_privileges();
  const std::string calls = GENERATE("unshare", "listener");

  CHECK(run_confined(rig, calls, "run")["jobs"][0]["cache"]["stored"] == true);
  CHECK(rig.executions() == 1);
}

TEST_CASE("where observation is forbidden a job runs once and is not stored") {
  SandboxRig rig;
  copy_assay_beside(rig);
  rig.configure_build("cat .gitignore");
  rig.env()["LSAN_OPTIONS"] = "detect_leaks=0";  // The search for leaks needs ptrace too.
  const auto [call, cause] = GENERATE(table<std::string, std::string>(
      {{"ptrace", "ptrace is not available"}, {"seccomp", "seccomp"}, {"process_vm_readv", "memory"}}));

  const Json job = run_confined(rig, call, "run")["jobs"][0];
  CHECK(job["state"] == "passed");
  CHECK(job["cache"]["stored"] == false);
  CHECK_THAT(job["cache"]["reason"].get<std::string>(), Contains(cause));
  CHECK(rig.executions() == 1);

  const Json check = doctor_check(run_confined(rig, call, "doctor"), "observation");
  CHECK(check["works"] == false);
  CHECK_THAT(check["detail"].get<std::string>(), Contains(cause));
}

TEST_CASE("a job that hides its memory is not stored") {
  SandboxRig rig;
  rig.compile("hidden", R"(
    #include <sys/prctl.h>
    #include <unistd.h>
    int main(void) { prctl(PR_SET_DUMPABLE, 0); return access("hidden", F_OK); })");
  rig.configure_build("./hidden");
  rig.drop_privileges();

  CHECK_THAT(rig.run().job()["cache"]["reason"].get<std::string>(), Contains("cannot be read"));
}

TEST_CASE("nothing survives a KILL of Assay's whole process group") {
  SandboxRig rig;
  rig.configure_build("setsid sleeper & (sleeper &); sleeper", GENERATE("true", "false"));
  auto run = rig.start({"run"});
  const auto sleepers = rig.sleepers(3);

  run.signal_group(SIGKILL);
  run.finish(128 + SIGKILL);
  wait_until("the sleepers' end", [&] { return std::ranges::none_of(sleepers, is_alive); });
}

TEST_CASE("500 jobs wait at once under a limit of 1024 descriptors") {
  SandboxRig rig;
  rig.configure(many_jobs(500, "echo begun; gate all"));
  const Gate& gate = rig.gate("all");
  auto run = rig.spawn({"sh", "-c", "ulimit -n 1024; exec \"$0\" run -j 500 --output none", assay_binary()});

  gate.await_arrivals(500);
  gate.open();
  CHECK(run.finish().status == 0);
}

TEST_CASE("a job keeps the caller's limit on descriptors") {
  SandboxRig rig;
  rig.configure_build("ulimit -Sn");
  CHECK(rig.sh("ulimit -Sn 300; exec '" + assay_binary() + "' run --output raw") == "300");
}

TEST_CASE("a want of descriptors is a job's error, never a crash or a hang") {
  SandboxRig rig;
  rig.configure(many_jobs(30, "true"));
  for (int limit = 8; limit < 48; limit += 3) {
    const std::string command = "ulimit -n " + std::to_string(limit) + "; exec \"$0\" run -j 30";
    const Finished finished = rig.spawn({"sh", "-c", command, assay_binary()}).finish(any_status);
    INFO(limit << ": " << finished.err);
    CHECK((finished.status == 0 ||
           (finished.status <= 2 && finished.err.find("Too many open files") != std::string::npos)));
  }
}

TEST_CASE("doctor reports each part, and leaves nothing behind") {
  SandboxRig rig;
  rig.configure_build("true");
  const std::string files = rig.sh("ls -A");

  const Json report = rig.assay({"doctor", "--format", "json"}).json();
  for (const char* name : {"jobs", "observation", "git", "configuration", "cache"}) {
    CHECK(doctor_check(report, name)["works"] == true);
  }
  CHECK(rig.sh("ls -A") == files);

  rig.configure("jobs: {build: {rum: make}}");
  const std::string text =
      rig.assay({"doctor"}, {.env = {{"PATH", "/no/such"}, {"ASSAY_CACHE_DIR", "/proc/cache"}}}).out;
  CHECK_THAT(text, Contains("git            FAILS   cannot run git"));
  CHECK_THAT(text, Contains("configuration  FAILS"));
  CHECK_THAT(text, Contains("assay.yml:1:"));
  CHECK_THAT(text, Contains("cache          FAILS"));
  CHECK_THAT(text, Contains("docker         absent  not on PATH"));
}

}  // namespace assay::test
