// `assay verify` from its flags to its receipt, and what it leaves behind.
#include <csignal>

#include "support/file_status.hpp"
#include "tests/e2e/verify/verify_project.hpp"

namespace assay::test {

TEST_CASE("verify writes a private receipt that names the commit") {
  VerifyProject project;
  project.commit_unit("echo hello");
  project.git({"remote", "add", "origin", "https://user:s3cret-token@example.invalid/owner/name.git"});

  const Finished run = project.verify({"--receipt", "dist/receipt.json", "--junit", "dist/junit.xml"});
  const Json receipt = run.json();
  CHECK(receipt["input"] == "ready");
  CHECK(receipt["identity"]["repository"] == "owner/name");
  CHECK(receipt["identity"]["head"] == project.git({"rev-parse", "HEAD"}));
  CHECK(receipt["identity"]["tree"] == project.git({"rev-parse", "HEAD^{tree}"}));
  CHECK(receipt["identity"]["mode"] == "head");
  CHECK(receipt["downloads"].is_null());
  CHECK(run.check("unit")["exit_code"] == 0);
  CHECK_THAT(run.err, Contains("hello") && Contains("Verified: owner/name"));
  CHECK_THAT(run.out + run.err, !Contains("s3cret"));

  const std::string kept = project.store("receipts") + '/' + receipt["run_id"].get<std::string>() + ".json";
  for (const std::string& file : {kept, project.path("dist/receipt.json")}) {
    CHECK(project.read(file) == run.out);
    CHECK(status_of(file).mode == 0600);
    project.assay({"receipt", "check", file});
  }
  CHECK_THAT(project.read("dist/junit.xml"), Contains("unit"));
  CHECK(project.run_folders().empty());
}

TEST_CASE("verify fails with a check, and receipt check agrees") {
  VerifyProject project;
  project.commit_profile("checks: {a: {run: exit 3}, b: {run: 'true', needs: [a]}}");

  const Finished run = project.verify({"--receipt", "r.json"}, {.status = 1});
  CHECK(run.check("a")["exit_code"] == 3);
  CHECK(run.check("b")["state"] == "skipped");
  CHECK(project.run_folders().empty());

  const Json verdict = project.assay({"receipt", "check", "r.json", "--format", "json"}, {.status = 1}).json();
  CHECK(verdict["reasons"] == Json{"a: failed", "b: skipped"});
  CHECK_THAT(project.assay({"receipt", "check", "assay.yml"}, {.status = 2}).err, Contains("not a receipt"));
}

TEST_CASE("verify runs checks concurrently, and services only for those that need them") {
  VerifyProject project;
  const Gate& gate = project.gate("both");
  project.commit_profile(R"(checks: {
    a: {run: gate both, needs: [db]}, b: {run: gate both},
    db: {run: echo up; exec sleeper, service: {ready: {log: up}}}, idle: {run: tally idle, service: {ready: {log: up}}}})");

  Started run = project.start_verify({"-j", "3"});
  gate.await_arrivals(2);
  gate.open();
  CHECK(run.finish().json()["results"].size() == 3);
  CHECK(project.executions("idle") == 0);
}

TEST_CASE("verify without a profile runs the committed default jobs, uncached") {
  Project project;
  project.write("app/assay.yml",
                "default: [a]\njobs: {a: {run: tally a; test -f here, cache: true}, b: {run: 'false'}}");
  project.write("app/here");
  project.write("app/src/file");
  project.commit();
  project.write("app/assay.yml", "not even YAML: [");

  project.assay({"verify"}, {.folder = "app/src"});
  project.assay({"verify"}, {.folder = "app"});
  CHECK(project.executions("a") == 2);
  CHECK_FALSE(project.exists("app/.assay"));

  project.write(project.tmp() + "/assay.yml", "jobs: {planted: {run: 'true'}}");
  CHECK_THAT(project.assay({"verify"}, {.status = 2}).err, Contains("no assay.yml"));
}

TEST_CASE("verify refuses wrong usage before anything runs") {
  VerifyProject project;
  CHECK_THAT(project.verify({}, {.status = 2}).err, Contains("no commit"));
  project.commit_unit();

  const auto complaint = [&](const Words& flags) { return project.verify(flags, {.status = 2}).err; };
  CHECK_THAT(complaint({"--force-rerun"}), Contains("--reuse-results"));
  CHECK_THAT(complaint({"--base", "absent"}), Contains("`absent` names no commit"));
  CHECK_THAT(complaint({"--receipt", project.command_state() + "/gate-sleepers"}), Contains("regular file"));
  CHECK_THAT(complaint({"--receipt", "assay.yml/r"}), Contains("cannot write"));
  CHECK_THAT(complaint({"--daemon", "unix://" + project.tmp() + "/none"}), Contains("executor is docker"));
  CHECK_THAT(complaint({"--repository", "https://token@host/a/b"}), Contains("OWNER/NAME") && !Contains("token"));

  for (const char* flag : {"--download-cache", "--cold-cache", "--reuse-results"}) {
    CHECK_THAT(project.assay({"verify", flag}, {.status = 2}).err, Contains("--profile"));
  }
  CHECK_THAT(project.assay({"verify", "--profile", "cl"}, {.status = 2}).err, Contains("it has ci"));
  CHECK_THAT(project.assay({"verify"}, {.status = 2}).err, Contains("nothing to verify"));
  CHECK_THAT(project.verify({}, {.status = 2, .folder = project.home()}).err, Contains("not in a git repository"));
  CHECK(project.executions("unit") == 0);
  CHECK(project.run_folders().empty());
}

TEST_CASE("a profile that runs on a cluster is refused stores and reuse") {
  VerifyProject project;
  project.commit_unit("true", "executor: slurm");

  for (const char* flag : {"--download-cache", "--cold-cache", "--reuse-results"}) {
    CHECK_THAT(project.verify({flag}, {.status = 2}).err, Contains("do not go with the slurm executor"));
  }
}

TEST_CASE("verify calls a tree dirty however a check changes a tracked file") {
  VerifyProject project;
  project.write("a.txt", "A");
  project.sh("ln -s a.txt link");
  project.commit_unit(R"(eval "$CHANGE")", "pass_env: [CHANGE]");

  for (const char* change :
       {"printf B > a.txt", "rm a.txt", "chmod +x a.txt", "ln -sfn elsewhere link",
        "cp -p a.txt old; printf B > a.txt; touch -r old a.txt", "echo B > a.txt; git commit -qam hidden"}) {
    INFO(change);
    const Json receipt = project.verify({}, {.status = 1, .env = {{"CHANGE", change}}}).json();
    CHECK(receipt["input"] == "dirty");
    CHECK(receipt["input_causes"].size() == 1);
  }

  project.verify({}, {.env = {{"CHANGE", "printf A > a.txt; echo new > untracked; rm -rf .git"}}});
  CHECK(project.git({"status", "--porcelain"}).empty());
}

TEST_CASE("verify calls its input stale when either ref moves") {
  VerifyProject project;
  const Gate& gate = project.gate("check");
  project.commit_unit("gate check");
  project.git({"branch", "base"});
  project.commit();

  const std::string moved = GENERATE("base", "main");
  Started run = project.start_verify({"--base", "base", "--head", "main", "--reuse-results"});
  gate.await_arrivals();
  project.git({"update-ref", "refs/heads/" + moved, moved == "base" ? "main" : "base"});
  gate.open();

  const Json receipt = run.finish(1).json();
  CHECK(receipt["input"] == "stale");
  CHECK(receipt["input_causes"] == Json{moved});
}

TEST_CASE("an interrupted verify leaves nothing, and its receipt does not pass") {
  VerifyProject project;
  const bool in_set_up = GENERATE(false, true);
  project.commit_unit("sleeper", in_set_up ? "tools: [[sleeper]]" : "");

  Started run = project.start_verify({"--cold-cache", "--receipt", "r.json"});
  const pid_t sleeper = project.sleepers(1).front();
  run.signal(SIGTERM);
  run.finish(128 + SIGTERM);

  CHECK_FALSE(is_alive(sleeper));
  CHECK(project.run_folders().empty());
  project.assay({"receipt", "check", "r.json"}, {.status = in_set_up ? 2 : 1});
}

TEST_CASE("a later verify sweeps what a crash left, and nothing else") {
  VerifyProject project;
  project.commit_unit(R"([ -z "$HANG" ] || sleeper)", "pass_env: [HANG]");

  Started crashing = project.start_verify({"--download-cache"}, {.env = {{"HANG", "1"}}});
  const pid_t sleeper = project.sleepers(1).front();
  project.verify();
  REQUIRE(project.run_folders().size() == 1);

  crashing.signal(SIGKILL);
  crashing.finish(128 + SIGKILL);
  wait_until("the check to be ended", [&] { return !is_alive(sleeper); });
  project.write(project.tmp() + "/assay-verify-notes/mine");

  wait_until("the lease to be free", [&] { return project.download_state() == "reuse"; });
  project.verify();
  CHECK(project.run_folders() == Words{project.tmp() + "/assay-verify-notes"});
}

TEST_CASE("verify cleans up for an ordinary user, and works with a read-only home") {
  VerifyProject project;
  project.commit_unit("mkdir -p dist/deep && touch dist/deep/file && chmod -R a-w dist && chmod 0 dist/deep");
  project.drop_privileges();
  project.sh("chmod a-w ~");

  const Finished run = project.verify({"--download-cache", "--reuse-results"});
  CHECK(run.json()["downloads"]["state"] == "corrupt");
  CHECK_THAT(run.err, Contains("no local key") && Contains("receipt cannot be kept"));
  CHECK(project.run_folders().empty());
}

TEST_CASE("verify without a profile passes on the variables that the jobs' caches name") {
  const VerifyProject project;
  project.configure(
      R"(jobs: {test: {run: 'test "$DB_URL,$TOKEN,$OTHER" = a,b,', cache: {env: [DB_*], pass_env: [TOKEN]}}})");
  project.commit();

  project.assay({"verify"}, {.env = {{"DB_URL", "a"}, {"TOKEN", "b"}, {"OTHER", "c"}}});
  project.assay({"verify"}, {.status = 1});
}

}  // namespace assay::test
