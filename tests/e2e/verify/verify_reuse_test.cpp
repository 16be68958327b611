// `--reuse-results`: what is admitted, what an entry is bound to, and what damage does.
#include <fmt/core.h>

#include "tests/e2e/verify/verify_project.hpp"

namespace assay::test {

TEST_CASE("a reused check replays its log and names the run that it came from") {
  VerifyProject project;
  project.commit_profile(R"(checks: {install: {run: tally install},
                                     unit: {run: tally unit; seq 200000, needs: [install], cacheable: true}})");
  const Json first = project.verify({"--reuse-results"}).json();
  const Finished second = project.verify({"--reuse-results", "--receipt", "r.json"});

  CHECK(second.check("unit")["reuse"]["run_id"] == first["run_id"]);
  CHECK(second.check("unit")["duration_ms"] == 0);
  CHECK(second.check("install")["reuse"].is_null());
  CHECK_THAT(second.err, Contains("restored from cache") && Contains("199999"));
  CHECK(project.executions("install") == 2);
  project.assay({"receipt", "check", "r.json"});

  // Reuse does not prolong an entry, and a forced run replaces it.
  CHECK(project.verify({"--reuse-results"}).check("unit")["reuse"] == second.check("unit")["reuse"]);
  const Json forced = project.verify({"--reuse-results", "--force-rerun"}).json();
  CHECK(project.verify({"--reuse-results"}).check("unit")["reuse"]["run_id"] == forced["run_id"]);
  CHECK(project.executions("unit") == 2);
}

TEST_CASE("no flag but --reuse-results reads or writes results, and no receipt seeds them") {
  VerifyProject project;
  project.commit_unit();

  project.verify({"--download-cache"});
  CHECK_FALSE(project.exists(project.store("results")));
  CHECK_FALSE(project.reused());
  CHECK(project.verify({"--download-cache"}).check("unit")["reuse"].is_null());
  CHECK(project.verify({"--reuse-results"}).json()["downloads"].is_null());
}

TEST_CASE("a result is bound to the identity, the tags and the running binary") {
  VerifyProject project;
  project.commit_unit("true", "pass_env: [TOKEN]");
  CHECK_FALSE(project.reused());
  CHECK(project.reused());
  CHECK_FALSE(project.reused({.env = {{"TOKEN", "other"}}}));

  project.sh(fmt::format("cp {} ../other && echo >> ../other", preloadable_assay_binary()));
  project.sh("../other verify --profile ci --reuse-results");
  CHECK(project.executions("unit") == 3);

  project.git({"tag", "v1"});
  CHECK_FALSE(project.reused());
  project.commit();
  CHECK_FALSE(project.reused());
  project.sh("echo '# newer' >> ~/bin/tally");
  CHECK_FALSE(project.reused());
}

TEST_CASE("only a first-time pass from a ready run is admitted, and a failure withdraws it") {
  VerifyProject project;
  project.write("tracked");
  project.commit_profile(
      R"(checks: {other: {run: . ~/other}, unit: {run: tally unit; . ~/unit, cacheable: true, retries: 1}})");
  const auto behave = [&](std::string_view other, std::string_view unit) {
    project.write(project.home() + "/other", other);
    project.write(project.home() + "/unit", unit);
  };

  behave("echo dirty > tracked", "true");
  CHECK_FALSE(project.reused({.status = 1}));
  behave("true", "test -e untracked || { touch untracked; false; }");
  CHECK_FALSE(project.reused());
  behave("false", "true");
  CHECK_FALSE(project.reused({.status = 1}));
  behave("true", "false");
  CHECK(project.reused());

  project.verify({"--reuse-results", "--force-rerun"}, {.status = 1});
  CHECK_FALSE(project.reused({.status = 1}));
}

TEST_CASE("a reusable check is skipped when its prerequisite fails") {
  VerifyProject project;
  project.commit_profile(
      "checks: {install: {run: test ! -e ~/broken}, unit: {run: 'true', needs: [install], cacheable: true}}");
  project.verify({"--reuse-results"});
  project.write(project.home() + "/broken");

  const Json unit = project.verify({"--reuse-results"}, {.status = 1}).check("unit");
  CHECK(unit["state"] == "skipped");
  CHECK(unit["reuse"].is_null());
}

TEST_CASE("damage to any file of the result store costs at most one run") {
  VerifyProject project;
  project.commit_unit("echo the real log");
  CHECK_FALSE(project.reused());

  for (const char* file :
       {".cache/assay/results/index.mdb", ".cache/assay/results/index.lock", ".local/state/assay/key"}) {
    for (const char* damage :
         {"rm $F", "truncate -s $(($(stat -c %s $F) / 2)) $F", "tr -c x y < $F > ~/y; cat ~/y > $F"}) {
      INFO(file << ": " << damage);
      project.sh(fmt::format("F=~/{}; {}", file, damage));
      CHECK_THAT(project.verify({"--reuse-results"}).err, Contains("the real log"));
      CHECK(project.reused());
    }
  }
}

TEST_CASE("a result is not reused after the clock jumps a day ahead, or back") {
  VerifyProject project;
  project.commit_unit();
  const auto verify_at = [&](const std::string& offset) {
    const With with{.env = {{"ASAN_OPTIONS", "verify_asan_link_order=0:allocator_release_to_os_interval_ms=-1"},
                            {"FAKETIME_DONT_FAKE_MONOTONIC", "1"},
                            {"NO_FAKE_STAT", "1"}}};
    project.sh(
        fmt::format("faketime -m -f {} {} verify --profile ci --reuse-results", offset, preloadable_assay_binary()),
        with);
    return project.executions("unit");
  };

  CHECK(verify_at("+0h") == 1);
  CHECK(verify_at("+23h") == 1);
  CHECK(verify_at("+25h") == 2);
  CHECK(verify_at("+0h") == 3);
  CHECK(verify_at("+0h") == 3);
}

TEST_CASE("a result store that cannot be used warns, and the checks run") {
  VerifyProject project;
  project.commit_unit();
  CHECK_FALSE(project.reused());
  project.sh("chmod 777 ~/.cache/assay/results");

  CHECK_THAT(project.verify({"--reuse-results"}).err, Contains("warning") && Contains("not private"));
  CHECK(project.executions("unit") == 2);
}

TEST_CASE("a log larger than the result store is not kept") {
  VerifyProject project;
  project.commit_unit("head -c 17000000 /dev/zero");

  CHECK_THAT(project.verify({"--reuse-results", "--output", "none"}).err, Contains("unit was not stored"));
  CHECK(project.sh("find ~/.cache/assay/results -size +1M").empty());
}

}  // namespace assay::test
