// Faults of the cache and of the machine cost time, and never a result.

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <array>
#include <csignal>
#include <random>
#include <thread>

#include "support/json.hpp"
#include "support/text.hpp"
#include "tests/harness/project.hpp"
#include "tests/harness/soak.hpp"

namespace assay::test {
namespace {

constexpr const char* store_folder = ".assay/cache/builds/assay-1";

/// A job with a pack, a large blob and a log file.
void configure_copier(const Project& project) {
  project.sh("mkdir src; seq 40000 > src/large; for n in 1 2 3 4 5 6 7 8 9; do seq $n 999 > src/$n; done");
  project.configure_build("mkdir -p dist; cp src/* dist/; seq 5000", "{inputs: ['src/**'], outputs: [dist]}");
}

/// Requires the right files and output, and gives Assay's own lines.
std::string require_right(const Project& project, const Finished& run) {
  REQUIRE(split(run.out, '\n').size() == 5000);
  project.sh("diff -r src dist");
  return run.err;
}

std::string require_right_run(const Project& project) {
  return require_right(project, project.assay({"run", "--output", "raw"}));
}

std::string require_right_run(const Project& project, const std::string& wrapper) {
  const std::string command = wrapper + R"( "$0" run --output raw)";
  return require_right(project, project.spawn({"sh", "-c", command, preloadable_assay_binary()}).finish());
}

}  // namespace

TEST_CASE("with any file of the cache damaged, the run is right and the next is warm") {
  const std::string damage = GENERATE(
      "rm $file", "truncate -s $(($(stat -c %s $file) / 2)) $file", ": > $file",
      "size=$(stat -c %s $file); truncate -s $((size / 3)) $file; yes junk | head -c $((size - size / 3)) >> $file");
  const Project project;
  configure_copier(project);
  project.warm_up();
  project.sh("cp -a .assay ../sound");

  const std::string files = project.sh("find .assay -type f");
  for (const std::string_view file : split(files, '\n')) {
    INFO(damage << " on " << file);
    project.sh(fmt::format("rm -rf .assay dist; cp -a ../sound .assay; file={}; {}", file, damage));
    require_right_run(project);
    CHECK(project.restored());
  }
}

TEST_CASE("cache check finds and removes damage") {
  const Project project;
  configure_copier(project);
  project.warm_up();
  const auto check = [&] { return project.assay({"cache", "check", "--format", "json"}).json(); };
  CHECK(check()["entries_removed"] == 0);

  project.sh(
      fmt::format("for file in {}/blobs/*; do echo junk | dd of=$file bs=1 seek=99 conv=notrunc; done", store_folder));
  CHECK(check()["entries_removed"] == 1);
  CHECK(project.sh(fmt::format("ls {}/blobs", store_folder)).empty());

  project.sh(fmt::format("truncate -s 8192 {}/index.mdb", store_folder));
  CHECK(check()["index_damaged"] == true);
  CHECK(check()["index_damaged"] == false);
}

TEST_CASE("a SIGKILL while recording, evicting or restoring leaves the next run right") {
  const Project project;
  configure_copier(project);
  project.write("assay.yml", project.read("assay.yml") + "cache: {max_entries: 2}\n");
  std::mt19937 chance(3);  // NOLINT(cert-msc32-c,cert-msc51-cpp): seeded, so that a failure repeats

  // Moments are drawn over what such a run has lately taken.
  std::array<Duration, 2> spans{};
  int killed = 0;

  for (int round = 0; killed < quick_or_soak(15, 1000); ++round) {
    const bool will_miss = round % 2 == 0;
    project.write("src/1", std::to_string(round / 2));
    project.remove("dist");

    const Stopwatch clock;
    Started run = project.start({"run", "--output", "none"});
    Duration& span = spans.at(will_miss ? 1 : 0);
    if (round % 20 < 2) {
      run.finish();
      span = clock.elapsed();
    } else {
      std::this_thread::sleep_for(Duration(chance() % span.count()) - clock.elapsed());
      run.signal(SIGKILL);
      killed += run.finish(any_status).status == 128 + SIGKILL ? 1 : 0;
    }

    INFO("round " << round);
    require_right_run(project);
  }
  CHECK(project.assay({"cache", "check", "--format", "json"}).json()["entries_removed"] == 0);
}

TEST_CASE("a full disk under the cache fails no job") {
  const Project project;
  configure_copier(project);
  const std::string size = GENERATE("4k", "64k", "200k");

  project.sh("mkdir .assay");
  const std::string on_small_disk = fmt::format(
      R"(unshare -rm sh -c 'mount -t tmpfs -o size={} none .assay && "$0" "$@" > /dev/null && exec "$0" "$@"')", size);
  CHECK_THAT(require_right_run(project, on_small_disk), Contains("No space left"));
}

TEST_CASE("a restore that fills the workspace's disk is no pass, and costs no file of the user's") {
  const Project project;
  project.configure_build("mkdir -p disk/dist && seq 90000 > disk/dist/large", "{outputs: [disk/dist]}");
  project.warm_up();

  const std::string script = R"(
    mount -t tmpfs -o size=1m none disk && echo mine > disk/notes && head -c 900000 /dev/zero > disk/ballast
    "$0" run >&2; echo "full: $?"
    rm disk/ballast
    "$0" run >&2; echo "with room: $?"
    seq 90000 | cmp - disk/dist/large && cat disk/notes && ls -A disk/dist)";
  CHECK(project.spawn({"unshare", "-rm", "sh", "-c", script, assay_binary()}).finish().out ==
        "full: 1\nwith room: 0\nmine\nlarge\n");
}

TEST_CASE("a cache that cannot be written gives a warning and a cold run") {
  Project project;
  project.drop_privileges();
  configure_copier(project);
  project.warm_up();

  project.sh("chmod -R a-w .assay");
  CHECK_THAT(require_right_run(project), Contains("cannot be used") && Contains("Permission denied"));
  CHECK(project.sh("ls $TMPDIR | grep -c assay- || true") == "0");

  project.sh("chmod -R u+w .assay");
  CHECK(project.restored());
}

TEST_CASE("a stopped process that holds the index's lock delays a run, and does not hang it") {
  const Project project;
  configure_copier(project);
  project.warm_up();
  project.remove("dist");

  auto lock = Descriptor::open(project.path(store_folder) + "/index.lock", O_RDWR);
  REQUIRE(::flock(lock.get(), LOCK_EX) == 0);
  CHECK_THAT(require_right_run(project), Contains("another process keeps"));

  lock.close();
  CHECK(project.restored());
}

TEST_CASE("a cache works when unpacked from an archive, and from another PID namespace") {
  const Project project;
  configure_copier(project);
  project.warm_up();

  project.sh("tar cf ../cache.tar .assay; rm -rf .assay dist; tar xmf ../cache.tar");
  CHECK_THAT(require_right_run(project, "unshare -rpf --mount-proc"), Contains("restored from cache"));
  CHECK(project.restored());
}

TEST_CASE("a clock that jumps changes no result") {
  const Project project;
  configure_copier(project);
  project.warm_up();

  for (const char* jump : {"+400d", "-400d"}) {
    const std::string at_that_time = fmt::format(
        "ASAN_OPTIONS=verify_asan_link_order=0:allocator_release_to_os_interval_ms=-1 "
        "NO_FAKE_STAT=1 DONT_FAKE_MONOTONIC=1 faketime -m -f {}",
        jump);
    project.write("src/1", jump);
    require_right_run(project, at_that_time);
    project.write("src/1", std::string(jump).replace(1, 1, "5"));
    require_right_run(project, at_that_time);
  }
  project.write("src/1", "+400d");
  require_right_run(project);
}

TEST_CASE("with few descriptors a job passes rightly or says that it could not run") {
  const Project project;
  configure_copier(project);

  int passes = 0;
  for (int limit = 8; limit <= 40; limit += 2) {
    INFO(limit << " descriptors");
    project.remove("dist");
    const Finished run =
        project.spawn({"sh", "-c", fmt::format("ulimit -n {}; exec \"$0\" run --output raw", limit), assay_binary()})
            .finish(any_status);

    if (run.status == 0) {
      ++passes;
      require_right(project, run);
    } else {
      CHECK(run.status < 128);
      CHECK_THAT(run.err, Contains("Too many open files") || Contains("too many open files"));
    }
  }
  CHECK(passes > 0);
}

TEST_CASE("a reader that leaves early does not cut the stored log short") {
  const Project project;
  project.configure_build("seq 200000");
  CHECK(project.spawn({"sh", "-c", "\"$0\" run --output raw | head -1", assay_binary()}).finish().out == "1\n");
  CHECK(split(project.assay({"run", "--output", "raw"}).out, '\n').size() == 200000);
}

TEST_CASE("a job may delete the cache under its own run") {
  const Project project;
  project.configure(R"(
    jobs:
      clean: {run: rm -rf .assay}
      build: {run: tally build; seq 9000, needs: [clean], cache: true}
  )");
  CHECK(project.run().job()["cache"]["stored"] == true);
}

TEST_CASE("the cache of a newer version is left alone") {
  const Project project;
  project.write(".assay/cache/builds/assay-2/index.mdb", "from the future");
  project.configure_build("true");
  project.warm_up();

  for (const char* action : {"prune", "check", "clear"}) {
    project.assay({"cache", action});
  }
  CHECK(project.read(".assay/cache/builds/assay-2/index.mdb") == "from the future");
}

}  // namespace assay::test
