#include "report/reporters.hpp"

#include <fcntl.h>

#include <algorithm>
#include <exception>

#include "report/ci/documents.hpp"
#include "report/report_environment.hpp"
#include "report/report_file.hpp"
#include "report/terminal/live_view.hpp"
#include "report/terminal/summary.hpp"
#include "report/terminal/transcript.hpp"
#include "report/wording.hpp"
#include "sandbox/program.hpp"
#include "support/descriptor.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

constexpr std::size_t summary_tail_size = 4096;
constexpr std::size_t junit_tail_size = 32768;

struct RequestedReport {
  ReportFile file;
  std::string (*document)(const FinishedRun&);
};

std::vector<RequestedReport> requested_reports(const ReportOptions& options) {
  std::vector<RequestedReport> reports;
  for (const auto& [path, document] :
       {std::pair(options.junit_file, &junit_document), std::pair(options.sarif_file, &sarif_document),
        std::pair(options.trace_file, &trace_document)}) {
    if (path.empty()) {
      continue;
    }

    ReportFile file(path);
    if (std::ranges::any_of(reports,
                            [&](auto& other) { return real_path(other.file.path()) == real_path(file.path()); })) {
      throw UsageError("two reports cannot both go to {}", printable(path));
    }
    reports.push_back({std::move(file), document});
  }
  return reports;
}

void append_step_summary(const FinishedRun& run) {
  if (const std::string path(surrounding_variable("GITHUB_STEP_SUMMARY")); !path.empty()) {
    write_all(Descriptor::open(path, O_WRONLY | O_CREAT | O_APPEND).get(), github_step_summary(run));
  }
}

/// The body may be read as markup, so it holds only counts. The title, which is not, names the workspace.
void notify_desktop(const FinishedRun& run) {
  const std::string title =
      fmt::format("{}: {}", printable(file_name(run.plan.root)), verdict_of(run.plan, run.report));
  const ProgramResult sent =
      run_program({.argv = {"notify-send", "--app-name=Assay", "--", title, describe_run(run.plan, run.report)},
                   .timeout = std::chrono::seconds(3)});
  if (sent.code != 0) {
    throw Error("notify-send failed: {}", first_line(sent.err));
  }
}

}  // namespace

struct Reporters::State {
  explicit State(const ReportOptions& chosen)
      : options(chosen),
        reports(requested_reports(chosen)),
        console({.out = chosen.keep_stdout ? STDERR_FILENO : STDOUT_FILENO,
                 .raw = chosen.output == OutputMode::raw,
                 .github = is_github_actions()}),
        tails(chosen.junit_file.empty() ? summary_tail_size : junit_tail_size) {
    sinks.push_back(make_transcript(chosen.output, console));
  }

  /// One reader's failure does not stop the others. `check` tells of the first.
  void attempt(const auto& work) {
    try {
      work();
    } catch (const std::exception&) {
      failure = failure ? failure : std::current_exception();
    }
  }

  /// For what is not worth failing a run over.
  void attempt_extra(std::string_view what, void (*work)(const FinishedRun&), const FinishedRun& run) {
    try {
      work(run);
    } catch (const Error& error) {
      sinks.front()->on(Notice{Severity::warning, fmt::format("no {}: {}", what, error.what())});
    }
  }

  void follow(const Event& event) {
    tails.on(event);
    if (LiveView* view = console.live_view()) {
      view->on(event);
    }

    if (const auto* started = std::get_if<RunStarted>(&event)) {
      plan = started->plan;
      started_at = started->at;
    } else if (const auto* finished = std::get_if<RunFinished>(&event)) {
      conclude({*plan, finished->report, tails, started_at});
    }
  }

  void conclude(const FinishedRun& run) {
    if (console.is_github() && !run.report.dry_run) {
      for (const std::string& annotation : github_annotations(run)) {
        console.command(annotation);
      }
      attempt_extra("step summary", append_step_summary, run);
    }

    const LogTails no_tails(0);
    const LogTails& shown = options.output == OutputMode::none ? no_tails : tails;
    for (const std::string& line : summary_lines({run.plan, run.report, shown, started_at}, console.palette())) {
      console.say(line);
    }
    console.flush();

    for (const RequestedReport& report : reports) {
      attempt([&] { report.file.write(report.document(run)); });
    }
    if (options.notify) {
      attempt_extra("notification", notify_desktop, run);
      console.flush();
    }
  }

  ReportOptions options;
  std::vector<RequestedReport> reports;
  Console console;
  LogTails tails;
  std::vector<std::unique_ptr<EventSink>> sinks;  ///< The transcript is the first.

  const Plan* plan = nullptr;
  Timestamp started_at{};
  std::exception_ptr failure;
};

Reporters::Reporters(const ReportOptions& options) : state_(std::make_unique<State>(options)) {}

Reporters::~Reporters() = default;

void Reporters::add(std::unique_ptr<EventSink> sink) {
  state_->sinks.push_back(std::move(sink));
}

void Reporters::on(const Event& event) {
  for (const auto& sink : state_->sinks) {
    state_->attempt([&] { sink->on(event); });
  }
  state_->attempt([&] { state_->follow(event); });
}

void Reporters::flush() {
  state_->attempt([&] { state_->console.flush(); });
  for (const auto& sink : state_->sinks) {
    state_->attempt([&] { sink->flush(); });
  }
}

bool Reporters::shows_colour() const {
  return state_->console.palette(Stream::out).colour && state_->console.palette(Stream::err).colour;
}

void Reporters::check() const {
  if (state_->failure) {
    std::rethrow_exception(state_->failure);
  }
  state_->console.check();
}

}  // namespace assay
