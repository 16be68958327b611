#include "report/terminal/transcript.hpp"

#include <algorithm>
#include <deque>
#include <set>

#include "report/terminal/job_printer.hpp"
#include "report/terminal/spool.hpp"
#include "report/wording.hpp"
#include "support/text.hpp"
#include "support/variant.hpp"

namespace assay {
namespace {

/// As it is, this is `--output none`: only notices get through. The other modes add to it.
class Transcript : public EventSink {
 public:
  explicit Transcript(Console& console) : console_(&console) {}

  void on(const Event& event) final {
    match(
        event, [&](const RunStarted& run) { begin(*run.plan); }, [&](const Notice& notice) { announce(notice); },
        [&](const JobStarted& start) { started(start.job, start.restored); },
        [&](const JobOutput& output) { add(output.job, output.stream, output.bytes); },
        [&](const JobRestarted& restart) { restarted(restart.job, restart.reason); },
        [&](const ServiceReady& ready) { remark(ready.job, "ready"); },
        [&](const JobFinished& end) {
          const JobState state = end.result.state;
          const bool has_run = state != JobState::skipped && state != JobState::not_selected;
          if (has_run && !job_at(end.job).is_group()) {
            finished(end.job, end.result);
          }
        },
        [](const auto&) {});
  }

 protected:
  virtual void prepare() {}

  virtual void started(JobIndex /*job*/, bool /*restored*/) {}

  /// No stream stands for a line of Assay's own about the job.
  virtual void add(JobIndex /*job*/, std::optional<Stream> /*stream*/, std::string_view /*bytes*/) {}

  virtual void restarted(JobIndex job, std::string_view reason) {
    remark(job, fmt::format("starting again ({})", reason));
  }

  virtual void finished(JobIndex /*job*/, const JobResult& /*result*/) {}

  void remark(JobIndex job, std::string_view text) { add(job, std::nullopt, printer().remark(job, text)); }

  /// With no room left to hold output, showing it out of turn is better than losing it.
  void hold(JobIndex job, std::optional<Stream> stream, std::string_view bytes) {
    if (!spool_.hold(job, stream, bytes)) {
      print_held_prefixed(job);
    }
  }

  void print_held(JobIndex job) {
    spool_.take(job, [&](auto stream, auto bytes) { printer().print(job, stream, bytes); });
  }

  void print_held_prefixed(JobIndex job) {
    spool_.take(job, [&](auto stream, auto bytes) { printer().print_prefixed(job, stream, bytes); });
  }

  [[nodiscard]] const Job& job_at(JobIndex job) const { return plan_->jobs[job]; }

  Console& console() { return *console_; }

  JobPrinter& printer() { return *printer_; }

  Spool& spool() { return spool_; }

 private:
  void begin(const Plan& plan) {
    plan_ = &plan;
    printer_ = std::make_unique<JobPrinter>(plan, *console_);
    prepare();
  }

  void announce(const Notice& notice) {
    const std::string label = notice.severity == Severity::info ? "" : fmt::format("{}: ", name_of(notice.severity));
    const Tone tone = notice.severity == Severity::error ? Tone::red : Tone::yellow;
    console_->say(console_->palette().paint(tone, "assay: " + label) + printable(notice.text));
  }

  Console* console_;
  const Plan* plan_ = nullptr;
  std::unique_ptr<JobPrinter> printer_;
  Spool spool_;
};

/// Says nothing about a job before the summary, since that could fall among another job's bytes.
class RawTranscript : public Transcript {
 public:
  using Transcript::Transcript;

 private:
  void add(JobIndex job, std::optional<Stream> stream, std::string_view bytes) override {
    if (stream) {
      console().print(job, *stream, bytes);
    }
  }
};

class StreamTranscript : public Transcript {
 public:
  using Transcript::Transcript;

 private:
  void prepare() override { printer().align_prefixes(); }

  void started(JobIndex job, bool restored) override { remark(job, restored ? restored_label : "started"); }

  void add(JobIndex job, std::optional<Stream> stream, std::string_view bytes) override {
    printer().print_prefixed(job, stream, bytes);
  }

  void finished(JobIndex job, const JobResult& result) override {
    if (result.restored()) {
      printer().end_output(job);
    } else {
      add(job, std::nullopt, printer().closing_line(job, result));
    }
  }
};

class ErrorsTranscript : public Transcript {
 public:
  using Transcript::Transcript;

 private:
  void add(JobIndex job, std::optional<Stream> stream, std::string_view bytes) override {
    if (stream) {
      hold(job, stream, bytes);
    }
  }

  void restarted(JobIndex job, std::string_view /*reason*/) override { spool().discard(job); }

  void finished(JobIndex job, const JobResult& result) override {
    if (!is_failure(result.state)) {
      spool().discard(job);
      printer().end_output(job);
      return;
    }

    if (spool().holds(job)) {
      printer().open_block(job, false, false);
      print_held(job);
    }
    printer().print(job, std::nullopt, printer().closing_line(job, result));
  }
};

/// The first job to print has the floor until it ends, and the others wait. A service may never end, so it never has
/// the floor: its lines are prefixed, and come between the blocks.
///
/// While the floor is free, nothing is held and nobody waits.
class GroupedTranscript : public Transcript {
 public:
  using Transcript::Transcript;

 private:
  struct Shutdown {
    JobIndex job;
    std::string line;
  };

  void started(JobIndex job, bool restored) override {
    if (restored) {
      restored_.insert(job);
    }
    if (job_at(job).service) {
      remark(job, "started");
    }
  }

  void add(JobIndex job, std::optional<Stream> stream, std::string_view bytes) override {
    if (!floor_ && !job_at(job).service) {
      give_floor(job);
    }

    if (floor_ == job) {
      printer().print(job, stream, bytes);
    } else if (!floor_) {
      printer().print_prefixed(job, stream, bytes);
    } else {
      if (!spool().holds(job) && std::ranges::count(waiting_, job) == 0) {
        waiting_.insert(job_at(job).service ? waiting_.begin() : waiting_.end(), job);
      }
      hold(job, stream, bytes);
    }
  }

  void finished(JobIndex job, const JobResult& result) override {
    std::erase(waiting_, job);
    Shutdown ending{job, printer().closing_line(job, result)};
    if (floor_ && floor_ != job) {
      ended_.push_back(std::move(ending));
      return;
    }

    close(ending);
    for (const Shutdown& earlier : std::exchange(ended_, {})) {
      catch_up(earlier.job);
      close(earlier);
    }
    pass_floor();
  }

  void give_floor(JobIndex job) {
    floor_ = job;
    printer().open_block(job, restored_.contains(job), true);
  }

  void catch_up(JobIndex job) {
    if (job_at(job).service) {
      print_held_prefixed(job);
    } else if (spool().holds(job)) {
      give_floor(job);
      print_held(job);
    }
  }

  void close(const Shutdown& ending) {
    printer().end_output(ending.job);
    printer().close_block();
    console().say(ending.line);
    floor_.reset();
  }

  void pass_floor() {
    for (; !floor_ && !waiting_.empty(); waiting_.pop_front()) {
      catch_up(waiting_.front());
    }
  }

  std::optional<JobIndex> floor_;
  std::deque<JobIndex> waiting_;  ///< Running jobs that have printed: services, then the others by when they first did.
  std::vector<Shutdown> ended_;
  std::set<JobIndex> restored_;
};

}  // namespace

std::unique_ptr<EventSink> make_transcript(OutputMode mode, Console& console) {
  switch (mode) {
    case OutputMode::grouped:
      return std::make_unique<GroupedTranscript>(console);
    case OutputMode::stream:
      return std::make_unique<StreamTranscript>(console);
    case OutputMode::errors:
      return std::make_unique<ErrorsTranscript>(console);
    case OutputMode::raw:
      return std::make_unique<RawTranscript>(console);
    default:
      return std::make_unique<Transcript>(console);
  }
}

}  // namespace assay
