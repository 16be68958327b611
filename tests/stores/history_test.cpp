// A run's journal, from the sink that writes it to the follower that reads it.
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

#include "report/history_sink.hpp"
#include "stores/history/recorded_run.hpp"
#include "support/encoding.hpp"
#include "support/file_status.hpp"
#include "support/files.hpp"
#include "tests/harness/catch.hpp"

namespace assay::test {
namespace {

/// A run of two jobs, `first` and `second`, whose events a test sends one by one.
struct JournalledRun {
  explicit JournalledRun(std::string where, HistoryLimits limits = {})
      : folder(std::move(where)), sink(make_history_sink(folder, limits)) {
    sink->on(RunStarted{&plan, timestamp_now()});
  }

  void finish(JobState second = JobState::passed) const {
    const RunReport report{.results = {{.state = JobState::passed, .cache = {.stored = true}}, {.state = second}}};
    sink->on(JobFinished{0, {.state = JobState::passed}});
    sink->on(JobFinished{1, report.results[1]});
    sink->on(RunFinished{report});
  }

  [[nodiscard]] RunFollower follow() const {
    sink->flush();
    RunFollower follower(folder, list_journals(folder).at(0));
    follower.catch_up();
    return follower;
  }

  Plan plan{.root = "/work",
            .jobs = {{.name = "first", .argv = {"true"}}, {.name = "second", .argv = {"true"}, .needs = {0}}},
            .roles = {Role::needed, Role::requested}};
  std::string folder;
  std::unique_ptr<EventSink> sink;
};

std::uint64_t bytes_of_history(const std::string& folder) {
  std::uint64_t bytes = 0;
  for (const std::string& name : list_journals(folder)) {
    bytes += status_of(fmt::format("{}/{}", folder, name)).size;
  }
  return bytes;
}

RecordedRun run_in_bytes(const std::string& folder, std::string_view bytes) {
  write_file(folder + "/copy", bytes);
  RunFollower follower(folder, "copy");
  follower.catch_up();
  return follower.run();
}

TEST_CASE("A run can be followed while it is journalled") {
  const TemporaryFolder scratch;
  const JournalledRun run(scratch.path() + "/cache/history");
  run.sink->on(JobStarted{0, Duration(5), false});
  run.sink->on(JobOutput{0, Stream::err, "void"});

  RunFollower follower = run.follow();
  const RecordedRun& seen = follower.run();
  CHECK(seen.state == RunState::running);
  CHECK(seen.process == ::getpid());
  CHECK(seen.jobs.at(0).started == Duration(5));
  CHECK(seen.jobs.at(0).log.chunks.at(0).bytes == "void");
  CHECK(seen.jobs.at(1).planned.needs == std::vector<journal::Index>{0});

  run.sink->on(JobRestarted{0, "again"});
  run.sink->on(JobLogFile{0, "/logs/a"});
  run.sink->on(JobOutput{0, Stream::out, "in the file"});
  run.finish(JobState::failed);
  follower.catch_up();

  CHECK(seen.state == RunState::failed);
  CHECK(seen.jobs.at(0).log.chunks.empty());
  CHECK(seen.jobs.at(0).log.path == "/logs/a");
  CHECK(seen.jobs.at(0).result.value().cache.stored);
}

TEST_CASE("A journal whose writer has gone is a lost run") {
  const TemporaryFolder scratch;
  JournalledRun run(scratch.path());
  RunFollower follower = run.follow();

  run.sink.reset();
  follower.catch_up();
  CHECK(follower.run().state == RunState::lost);
  CHECK_FALSE(follower.stop());
}

TEST_CASE("A journal that is cut or damaged at any byte never shows a finished run") {
  const TemporaryFolder scratch;
  const JournalledRun run(scratch.path());
  run.sink->on(JobOutput{0, Stream::out, "text"});
  run.sink->flush();
  run.finish();

  const std::string whole = read_file(scratch.path() + "/" + list_journals(scratch.path()).at(0));
  REQUIRE(run_in_bytes(scratch.path(), whole).state == RunState::passed);

  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string damaged = whole;
    damaged[at] = static_cast<char>(~damaged[at]);
    CAPTURE(at);
    CHECK(run_in_bytes(scratch.path(), whole.substr(0, at)).state == RunState::lost);
    CHECK(run_in_bytes(scratch.path(), damaged).state == RunState::lost);
  }
}

TEST_CASE("A journal that names a job outside its plan is a lost run") {
  const TemporaryFolder scratch;
  JournalWriter(scratch.path(), "crafted")
      .append(encode_journal_entry(journal::Opened{.root = "/work"}) + encode_journal_entry(journal::Started{7}));

  CHECK(run_in_bytes(scratch.path(), read_file(scratch.path() + "/crafted")).state == RunState::lost);
}

TEST_CASE("The history keeps the newest runs that fit its limits") {
  const TemporaryFolder scratch;
  const HistoryLimits limits = GENERATE(HistoryLimits{.runs = 3}, HistoryLimits{.bytes = 10'000});
  write_file(scratch.path() + "/notes.txt", "not a journal");

  std::vector<std::string> newest_first;
  for (int round = 0; round < 6; ++round) {
    const JournalledRun run(scratch.path(), limits);
    run.sink->on(JobOutput{0, Stream::out, std::string(2500, 'x')});
    run.finish();
    newest_first.insert(newest_first.begin(), list_journals(scratch.path()).at(0));
  }

  newest_first.resize(3);
  CHECK(list_journals(scratch.path()) == newest_first);
  CHECK(bytes_of_history(scratch.path()) <= limits.bytes);
  CHECK(status_of(scratch.path() + "/notes.txt").exists());
}

TEST_CASE("The history spares a run that is still going") {
  const TemporaryFolder scratch;
  const JournalledRun slow(scratch.path());
  slow.sink->flush();

  JournalledRun(scratch.path(), {.runs = 1}).finish();
  CHECK(list_journals(scratch.path()).size() == 2);
}

TEST_CASE("A run that outgrows its share of the history says what it left out") {
  const TemporaryFolder scratch;
  const JournalledRun run(scratch.path(), {.bytes = 20'000});
  run.sink->on(JobStarted{0, {}, true});
  for (int chunk = 0; chunk < 100; ++chunk) {
    run.sink->on(JobOutput{0, Stream::out, std::string(1000, 'x')});
  }
  run.sink->on(JobOutput{1, Stream::out, "the failure"});
  run.sink->on(JobFinished{1, {.problems = std::vector<Problem>(5000, {.file = "a.c", .message = "wrong"})}});

  const RecordedRun seen = run.follow().run();
  CHECK(seen.jobs.at(0).log.cut);
  CHECK(seen.jobs.at(1).log.chunks.at(0).bytes == "the failure");
  CHECK(seen.jobs.at(1).omitted_problems > 0);
  CHECK(seen.jobs.at(1).omitted_problems + seen.jobs.at(1).result.value().problems.size() == 5000);
  CHECK(bytes_of_history(scratch.path()) <= 10'000);

  run.sink->on(JobLogFile{0, "/logs/whole"});
  CHECK_FALSE(run.follow().run().jobs.at(0).log.cut);
}

TEST_CASE("Runs that fill the disk are lost, and still within the history's limits") {
  const TemporaryFolder scratch;
  rlimit usual{};
  REQUIRE(::getrlimit(RLIMIT_FSIZE, &usual) == 0);
  const rlimit tight{.rlim_cur = 200, .rlim_max = usual.rlim_max};

  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  ::setrlimit(RLIMIT_FSIZE, &tight);
  for (int round = 0; round < 4; ++round) {
    const JournalledRun run(scratch.path(), {.runs = 2});
    run.sink->flush();
    run.sink->on(JobOutput{0, Stream::out, std::string(1000, 'x')});
    run.finish();
  }
  ::setrlimit(RLIMIT_FSIZE, &usual);
  REQUIRE(std::signal(SIGXFSZ, handler) != SIG_ERR);

  const std::vector<std::string> names = list_journals(scratch.path());
  REQUIRE(names.size() == 2);
  CHECK(run_in_bytes(scratch.path(), read_file(scratch.path() + "/" + names[0])).state == RunState::lost);
}

TEST_CASE("A history that cannot be written does no harm") {
  const TemporaryFolder scratch;
  write_file(scratch.path() + "/file", "");
  CHECK_NOTHROW(JournalledRun(scratch.path() + "/file/history").finish());

  const JournalledRun run(scratch.path() + "/history");
  RunFollower follower = run.follow();
  remove_tree(run.folder);
  CHECK_NOTHROW(run.finish());

  follower.catch_up();
  CHECK(follower.run().state == RunState::passed);
}

}  // namespace
}  // namespace assay::test
