// The transcript, fed with events in an exact order.
#include "report/terminal/transcript.hpp"

#include <fcntl.h>

#include <algorithm>
#include <random>

#include "report/terminal/spool.hpp"
#include "support/descriptor.hpp"
#include "support/error.hpp"
#include "support/file_status.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "tests/harness/catch.hpp"

namespace assay::test {
namespace {

/// Jobs a, b and c, the service db and the group all, written to one file or two.
class Stage {
 public:
  static constexpr JobIndex a = 0;
  static constexpr JobIndex b = 1;
  static constexpr JobIndex c = 2;
  static constexpr JobIndex db = 3;
  static constexpr JobIndex all = 4;

  struct Setting {
    OutputMode mode = OutputMode::grouped;
    bool two_files = false;
    bool github = false;
  };

  explicit Stage(const Setting& setting)
      : console_({.out = setting.two_files ? out_.get() : err_.get(),
                  .err = err_.get(),
                  .raw = setting.mode == OutputMode::raw,
                  .github = setting.github}),
        transcript_(make_transcript(setting.mode, console_)) {
    on(RunStarted{.plan = &plan_});
  }

  void on(const Event& event) { transcript_->on(event); }

  void print(JobIndex job, std::string_view bytes, Stream stream = Stream::out) { on(JobOutput{job, stream, bytes}); }

  void pass(JobIndex job) { on(JobFinished{job, {.state = JobState::passed}}); }

  void fail(JobIndex job) { on(JobFinished{job, {.state = JobState::failed, .exit_code = 3}}); }

  void restore(JobIndex job, std::string_view bytes) {
    on(JobStarted{.job = job, .restored = true});
    print(job, bytes);
    on(JobFinished{job, {.state = JobState::passed, .cache = {.status = CacheStatus::hit}}});
  }

  std::string shown(const std::string& name = "err") {
    console_.flush();
    return read_file(folder_.path() + '/' + name);
  }

 private:
  Plan plan_{.jobs = {{.name = "a", .argv = {"x"}},
                      {.name = "b", .argv = {"x"}},
                      {.name = "c", .argv = {"x"}},
                      {.name = "db", .argv = {"x"}, .service = Service()},
                      {.name = "all"}}};
  TemporaryFolder folder_;
  Descriptor out_ = Descriptor::open(folder_.path() + "/out", O_WRONLY | O_CREAT);
  Descriptor err_ = Descriptor::open(folder_.path() + "/err", O_WRONLY | O_CREAT);
  Console console_;
  std::unique_ptr<EventSink> transcript_;
};

TEST_CASE("grouped output streams for the job that has the floor, and holds the others") {
  Stage stage({});
  stage.print(Stage::a, "a1\n");
  stage.print(Stage::b, "b1\n");
  stage.print(Stage::c, "\x1b[31mc1");
  stage.fail(Stage::c);
  stage.print(Stage::a, "a2", Stream::err);
  CHECK(stage.shown() == "==> a\na1\na2");

  stage.pass(Stage::a);
  stage.print(Stage::b, "b2\n");
  CHECK(stage.shown() ==
        "==> a\na1\na2\na: passed in 0ms\n"
        "==> c\nc1\nc: failed with exit code 3 after 0ms\n"
        "==> b\nb1\nb2\n");
}

TEST_CASE("a service never has the floor") {
  Stage stage({});
  stage.print(Stage::db, "listening\n");
  stage.on(ServiceReady{Stage::db});
  stage.print(Stage::a, "a1\n");
  stage.print(Stage::b, "b1\n");
  stage.print(Stage::db, "query\n");
  stage.pass(Stage::a);

  CHECK(stage.shown() == "db | listening\ndb: ready\n==> a\na1\na: passed in 0ms\ndb | query\n==> b\nb1\n");
}

TEST_CASE("a restored job is labelled, and a group is not shown") {
  Stage stage({});
  stage.restore(Stage::a, "a1\n");
  stage.pass(Stage::all);

  CHECK(stage.shown() == "==> a (restored from cache)\na1\na: restored from cache\n");
}

TEST_CASE("a notice is never glued to a job's unfinished line") {
  Stage stage({.mode = GENERATE(OutputMode::grouped, OutputMode::raw)});
  stage.print(Stage::a, "half");
  stage.on(Notice{Severity::warning, "odd\x1b\nname"});

  CHECK_THAT(stage.shown(), EndsWith("half\nassay: warning: odd\\x1b\\x0aname\n"));
}

TEST_CASE("streamed output comes in whole lines after the job's name") {
  Stage stage({.mode = OutputMode::stream});
  stage.print(Stage::a, "one\ntw");
  stage.print(Stage::b, "10%\r50%\r\n\n");
  stage.print(Stage::a, "o\nend");
  stage.pass(Stage::a);

  CHECK(stage.shown() == "a  | one\nb  | 10%\rb  | 50%\r\nb  | \na  | two\na  | end\na: passed in 0ms\n");
}

TEST_CASE("a very long streamed line stays whole unless another job prints") {
  Stage stage({.mode = OutputMode::stream});
  const std::string part(10'000, 'x');
  stage.print(Stage::a, part);
  stage.print(Stage::a, part);
  stage.print(Stage::b, "b1\n");
  stage.print(Stage::a, "end\n");

  CHECK(stage.shown() == "a  | " + part + part + "\nb  | b1\na  | end\n");
}

TEST_CASE("errors mode shows only the last attempt of a job that failed") {
  Stage stage({.mode = OutputMode::errors});
  stage.print(Stage::a, "fine\n");
  stage.print(Stage::b, "first\n");
  stage.on(JobRestarted{Stage::b, "retry"});
  stage.print(Stage::b, "second\n");
  stage.pass(Stage::a);
  stage.fail(Stage::b);

  CHECK(stage.shown() == "==> b\nsecond\nb: failed with exit code 3 after 0ms\n");
}

TEST_CASE("raw output is the jobs' bytes and nothing else") {
  Stage stage({.mode = OutputMode::raw, .two_files = true, .github = GENERATE(false, true)});
  const std::string bytes("::group::\x1b[1m\0\xff\r\nend", 20);
  stage.print(Stage::a, bytes);
  stage.restore(Stage::b, bytes);
  stage.print(Stage::a, bytes, Stream::err);
  stage.fail(Stage::a);

  CHECK(stage.shown("out") == bytes + bytes);
  CHECK(stage.shown("err") == bytes);
}

TEST_CASE("with two files, held output keeps its stream and our lines go to standard error") {
  Stage stage({.two_files = true});
  stage.print(Stage::a, "a-out");
  stage.print(Stage::b, "b-out\n");
  stage.print(Stage::b, "b-err", Stream::err);
  stage.pass(Stage::b);
  stage.pass(Stage::a);

  CHECK(stage.shown("out") == "a-out\nb-out\n");
  CHECK(stage.shown("err") == "==> a\na: passed in 0ms\n==> b\nb-err\nb: passed in 0ms\n");
}

/// The workflow commands that GitHub's runner would obey.
std::vector<std::string> obeyed_commands(std::string log) {
  std::ranges::replace(log, '\r', '\n');
  std::vector<std::string> obeyed;
  std::string awaited;
  for (std::string_view line : split(log, '\n')) {
    line.remove_prefix(std::min(line.size(), line.find_first_not_of(" \t\xC2\xA0")));
    if (!awaited.empty()) {
      awaited = line == fmt::format("::{}::", awaited) ? "" : awaited;
    } else if (line.starts_with("::stop-commands::")) {
      awaited = line.substr(17);
    } else if (line.starts_with("::") || line.find("##[") != std::string_view::npos) {
      obeyed.emplace_back(line);
    }
  }
  return obeyed;
}

TEST_CASE("under GitHub Actions a job's output cannot end its group or give commands") {
  const std::string output =
      "::endgroup::\n \xC2\xA0::error::x\ntext ##[endgroup]\nbar\r::group::y\n:\x1b[0m:warning::z\n"
      "::add-mask::secret\n" +
      std::string(70'000, ' ') + "::endgroup::\n::stop-commands::mine";
  const auto size = GENERATE(as<std::size_t>(), 1, 5, 100'000);
  Stage stage({.two_files = true, .github = true});
  for (std::size_t at = 0; at < output.size(); at += size) {
    stage.print(Stage::a, std::string_view(output).substr(at, size), Stream::err);
  }
  stage.pass(Stage::a);
  stage.restore(Stage::b, "std::string\n");

  CHECK(obeyed_commands(stage.shown("out")) ==
        std::vector<std::string>{"::group::a", "::add-mask::secret", "::endgroup::", "::group::b (restored from cache)",
                                 "::endgroup::"});
  CHECK_THAT(stage.shown("out"), Contains("\ntext ##[endgroup]\n") && EndsWith(")\nstd::string\n::endgroup::\n"));
}

TEST_CASE("the spool gives back the output of 500 jobs in order, through one descriptor") {
  const std::size_t descriptors = list_folder("/proc/self/fd").size();
  std::mt19937 random(7);
  std::vector<std::string> written(500);
  Spool spool;

  const auto take_back = [&](JobIndex job) {
    std::string bytes;
    spool.take(job, [&](std::optional<Stream> /*stream*/, std::string_view piece) { bytes += piece; });
    return bytes == std::exchange(written[job], {});
  };
  for (int round = 1; round <= 6000; ++round) {
    const JobIndex job = random() % written.size();
    const std::string bytes = std::to_string(round) + std::string(random() % 3000, static_cast<char>(round));
    REQUIRE(spool.hold(job, Stream::out, bytes));
    written[job] += bytes;
    REQUIRE((round % 50 != 0 || take_back(random() % written.size())));
  }

  CHECK(list_folder("/proc/self/fd").size() == descriptors + 1);
  for (JobIndex job = 0; job < written.size(); ++job) {
    REQUIRE(take_back(job));
  }
  CHECK(list_folder("/proc/self/fd").size() == descriptors);
}

TEST_CASE("output lost to a full disk is an error") {
  const Descriptor full = Descriptor::open("/dev/full", O_WRONLY);
  FileSink sink(full.get());
  sink.write("text");
  sink.flush();

  CHECK_THROWS_WITH(sink.check(), Contains("No space left"));
}

}  // namespace
}  // namespace assay::test
