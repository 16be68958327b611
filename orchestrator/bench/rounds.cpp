#include "orchestrator/bench/rounds.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "report/log_tails.hpp"
#include "report/report_environment.hpp"
#include "report/wording.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

constexpr std::size_t bench_tail_bytes = 8192;
constexpr std::size_t bench_tail_lines = 20;

/// One line for a run. On a terminal it counts the jobs as they finish.
class TrialProgress : public EventSink {
 public:
  explicit TrialProgress(std::string title) : title_(std::move(title)) { flush(); }

  void on(const Event& event) override {
    tails_.on(event);

    if (const auto* started = std::get_if<RunStarted>(&event)) {
      total_ = started->plan->jobs.size();
    } else if (std::holds_alternative<JobFinished>(event)) {
      ++finished_;
    } else if (const auto* notice = std::get_if<Notice>(&event)) {
      say(notice->text);
    }
  }

  void flush() final {
    if (live_) {
      show(total_ == 0 ? title_ : fmt::format("{}: {} of {} done", title_, finished_, counted(total_, "job")));
    }
  }

  void say(std::string_view text) const { show(fmt::format("{}: {}\n", title_, printable(text))); }

  [[nodiscard]] const LogTails& tails() const { return tails_; }

 private:
  void show(const std::string& text) const { std::fputs(((live_ ? "\r\x1b[K" : "") + text).c_str(), stderr); }

  std::string title_;
  bool live_ = ::isatty(STDERR_FILENO) == 1 && allows_colour();
  std::size_t total_ = 0;
  std::size_t finished_ = 0;
  LogTails tails_{bench_tail_bytes};
};

void require_pass(const Trial& trial, const LogTails& tails) {
  if (trial.report.passed() && trial.objections.empty()) {
    return;
  }

  std::string text;
  for (const std::string& objection : trial.objections) {
    text += '\n' + objection;
  }
  for (JobIndex job = 0; job < trial.report.results.size(); ++job) {
    if (is_failure(trial.report.results[job].state)) {
      text += fmt::format("\n{} {}", trial.plan.jobs[job].name, describe_result(trial.report.results[job]));
      for (const std::string& line : tails.lines(job, bench_tail_lines)) {
        text += "\n  " + line;
      }
    }
  }
  throw Error("a run did not pass, so its time would mean nothing{}", text);
}

void add_trial(Trials& trials, Warmth warmth, Trial trial, Duration duration) {
  if (trials.cold.empty()) {
    trials.plan = std::move(trial.plan);
  } else if (!std::ranges::equal(trials.plan.jobs, trial.plan.jobs, {}, &Job::name, &Job::name)) {
    throw Error("the set of jobs changed between two runs, so they cannot be compared");
  }

  std::vector<TimedTrial>& series = warmth == Warmth::cold ? trials.cold : trials.warm;
  series.push_back({duration, std::move(trial.report), std::move(trial.downloads)});
}

}  // namespace

Trials run_rounds(const Pipeline& pipeline, unsigned rounds, const DisposableStores& stores, EventLoop& loop) {
  Trials trials;

  for (unsigned round = 0; round < rounds; ++round) {
    const std::string folder = stores.renew();

    for (const Warmth warmth : {Warmth::cold, Warmth::warm}) {
      TrialProgress progress(fmt::format("Round {} of {}, {}", round + 1, rounds, name_of(warmth)));
      const Stopwatch stopwatch;
      Trial trial = pipeline(folder, progress);
      const Duration duration = stopwatch.elapsed();

      progress.say(describe_run(trial.plan, trial.report));
      if (loop.signal() != 0) {
        throw Error("interrupted");
      }

      require_pass(trial, progress.tails());
      add_trial(trials, warmth, std::move(trial), duration);
    }
  }
  return trials;
}

}  // namespace assay
