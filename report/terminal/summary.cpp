#include "report/terminal/summary.hpp"

#include <algorithm>
#include <functional>
#include <map>

#include "report/wording.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

constexpr std::size_t summary_entries = 10;
constexpr std::size_t summary_tail_lines = 12;
constexpr std::size_t summary_problems = 5;
constexpr std::size_t summary_line_length = 400;

class Summary {
 public:
  Summary(const FinishedRun& run, Palette palette) : run_(&run), palette_(palette), jobs_(reported_jobs(run.plan)) {}

  std::vector<std::string> lines() && {
    if (run_->report.dry_run) {
      add_forecasts();
    } else {
      lines_.emplace_back();
      add_causes();
      add_states();
      add_failures();
    }
    add_hints();

    const Tone tone = run_->report.passed() ? Tone::green : Tone::red;
    lines_.push_back(palette_.paint(tone, std::string(verdict_of(run_->plan, run_->report)) + '.') + ' ' +
                     describe_run(run_->plan, run_->report));
    return std::move(lines_);
  }

 private:
  [[nodiscard]] const JobResult& result_of(JobIndex job) const { return run_->report.results[job]; }

  [[nodiscard]] std::string name_at(JobIndex job) const { return printable(run_->plan.jobs[job].name); }

  [[nodiscard]] std::vector<JobIndex> jobs_where(const std::function<bool(const JobResult&)>& holds) const {
    std::vector<JobIndex> found;
    std::ranges::copy_if(jobs_, std::back_inserter(found), [&](JobIndex job) { return holds(result_of(job)); });
    return found;
  }

  void add_list(Tone tone, std::string_view label, const std::vector<JobIndex>& jobs, const std::string& why = {}) {
    if (!jobs.empty()) {
      lines_.push_back(palette_.paint(tone, std::string(label) + ':') + ' ' + list_of_jobs(run_->plan, jobs) +
                       (why.empty() ? "" : ' ' + palette_.paint(Tone::faint, '(' + why + ')')));
    }
  }

  /// Jobs with the same cause share a line.
  void add_by_cause(Tone tone, std::string_view label, const std::vector<JobIndex>& jobs,
                    const std::function<std::string(const JobResult&)>& cause_of) {
    std::vector<std::string> causes;
    std::map<std::string, std::vector<JobIndex>> sharing;
    std::vector<JobIndex> others;
    for (const JobIndex job : jobs) {
      const std::string cause = printable(cause_of(result_of(job)));
      if (!sharing.contains(cause) && causes.size() < summary_entries) {
        sharing[causes.emplace_back(cause)];
      }
      (sharing.contains(cause) ? sharing[cause] : others).push_back(job);
    }

    for (const std::string& cause : causes) {
      add_list(tone, label, sharing[cause], cause);
    }
    add_list(tone, label, others, "other causes, which --format json lists");
  }

  void add_causes() {
    const auto has_run = [](const JobResult& result) { return result.state == JobState::passed && !result.restored(); };
    const auto is_refused = [&](const JobResult& result) { return has_run(result) && result.cache.refusal; };
    const auto reason = [](const JobResult& result) { return result.cache.reason; };

    add_list(Tone::green, restored_label, jobs_where(&JobResult::restored));
    add_by_cause(Tone::blue, "ran", jobs_where([&](auto& result) { return has_run(result) && !is_refused(result); }),
                 reason);
    add_by_cause(Tone::yellow, "ran, not stored", jobs_where(is_refused), reason);
  }

  void add_states() {
    const auto in_state = [&](JobState state) {
      return jobs_where([&](const JobResult& result) { return result.state == state; });
    };
    const auto detail = [](const JobResult& result) { return result.detail; };

    add_list(Tone::yellow, "flaky", jobs_where(&JobResult::flaky), "passed only on a retry");
    add_list(Tone::faint, "not selected", in_state(JobState::not_selected));
    add_by_cause(Tone::yellow, "skipped", in_state(JobState::skipped), detail);
    add_by_cause(Tone::yellow, "cancelled", in_state(JobState::cancelled), detail);
  }

  void add_failures() {
    const std::vector<JobIndex> failed = jobs_where([](const JobResult& result) { return is_failure(result.state); });
    const auto rest = failed.begin() + static_cast<std::ptrdiff_t>(std::min(failed.size(), summary_entries));

    std::for_each(failed.begin(), rest, [&](JobIndex job) { add_failure(job); });
    add_list(Tone::red, "also failed", {rest, failed.end()}, "assay logs JOB shows a log");
  }

  void add_failure(JobIndex job) {
    const JobResult& result = result_of(job);
    if (!lines_.back().empty()) {
      lines_.emplace_back();
    }
    lines_.push_back(palette_.mark(result) + palette_.paint(Tone::bold, name_at(job)) + ": " +
                     palette_.paint(Tone::red, describe_result(result)));

    const std::vector<std::string> tail = run_->tails.lines(job, summary_tail_lines);
    for (const std::string& line : tail) {
      lines_.push_back(palette_.paint(Tone::red, "  |") + ' ' + shortened(line, summary_line_length));
    }
    add_errors_not_in(tail, result.problems);
    lines_.emplace_back();
  }

  void add_errors_not_in(const std::vector<std::string>& tail, const std::vector<Problem>& problems) {
    std::size_t count = 0;
    for (const Problem& problem : problems) {
      const auto tells = [&](const std::string& line) {
        return line.find(problem.message) != std::string::npos &&
               line.find(file_name(problem.file)) != std::string::npos;
      };
      if (problem.severity == Severity::error && count++ < summary_problems && std::ranges::none_of(tail, tells)) {
        lines_.push_back("  " + shortened(describe_problem(problem), summary_line_length));
      }
    }
  }

  void add_hints() {
    const std::vector<std::string>& hints = run_->report.hints;
    const std::string label = palette_.paint(Tone::cyan, "hint:") + ' ';
    for (std::size_t at = 0; at < std::min(hints.size(), summary_entries); ++at) {
      lines_.push_back(label + printable(hints[at]));
    }
    if (hints.size() > summary_entries) {
      lines_.push_back(label + fmt::format("--format json lists {} more", hints.size() - summary_entries));
    }
  }

  void add_forecasts() {
    for (const JobIndex job : jobs_) {
      const JobResult& result = result_of(job);
      const std::string cause = describe_cache(result.cache);

      std::string forecast = palette_.paint(Tone::blue, "would run") + (cause.empty() ? "" : " (" + cause + ')');
      if (result.state == JobState::not_selected) {
        forecast = palette_.paint(Tone::faint, "not selected");
      } else if (result.cache.status == CacheStatus::hit) {
        forecast = palette_.paint(Tone::green, fmt::format("would be {}", restored_label));
      }
      lines_.push_back(name_at(job) + ": " + forecast);
    }
  }

  const FinishedRun* run_;
  Palette palette_;
  std::vector<JobIndex> jobs_;
  std::vector<std::string> lines_;
};

}  // namespace

std::vector<std::string> summary_lines(const FinishedRun& run, Palette palette) {
  return Summary(run, palette).lines();
}

}  // namespace assay
