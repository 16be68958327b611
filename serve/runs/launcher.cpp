#include "serve/runs/launcher.hpp"

#include "sandbox/program.hpp"
#include "serve/http/message.hpp"
#include "serve/limits.hpp"
#include "serve/runs/child_run.hpp"

namespace assay {
namespace {

constexpr std::chrono::seconds longest_wait_for_journal{10};
constexpr std::chrono::milliseconds journal_poll_interval{5};
constexpr std::chrono::minutes longest_question{2};

[[noreturn]] void throw_child_failure(int code, std::string_view complaint) {
  complaint = complaint.substr(0, complaint.find_last_not_of('\n') + 1);
  if (code == 2) {
    throw UsageError("{}", complaint);
  }
  throw Error("assay ended with status {}{}{}", code, complaint.empty() ? "" : ": ", complaint);
}

std::optional<std::string> run_of_process(RecentRuns& recent_runs, pid_t process, Timestamp since) {
  std::optional<std::string> id;
  recent_runs.visit_all([&](const RecordedRun& run) {
    if (run.process == process && run.started >= since) {
      id = run.id;
    }
  });
  return id;
}

}  // namespace

Launcher::~Launcher() {
  for (const auto& child : children_) {
    child->stop();
  }
}

std::string Launcher::ask(Arguments arguments) const {
  arguments.insert(arguments.begin(), assay_);
  arguments.insert(arguments.end(), {"--format", "json"});

  ProgramResult result = run_program({.argv = std::move(arguments), .dir = root_, .timeout = longest_question});
  if (result.code != 0) {
    throw_child_failure(result.code, result.err);
  }
  return std::move(result.out);
}

std::optional<std::string> Launcher::start_run(const Arguments& arguments, RecentRuns& recent_runs) {
  const Timestamp since = timestamp_now();
  const std::shared_ptr<ChildRun> child = spawn(arguments);

  for (const Stopwatch waited; waited.elapsed() < longest_wait_for_journal;) {
    const std::optional<int> code = child->exit_code();
    if (auto id = run_of_process(recent_runs, child->process(), since)) {
      return id;
    }

    // 0 and 1 are verdicts on jobs, so those did run.
    if (code > 1) {
      throw_child_failure(code.value_or(0), child->complaint());
    }
    if (code) {
      break;
    }
    std::this_thread::sleep_for(journal_poll_interval);
  }
  return std::nullopt;
}

std::shared_ptr<ChildRun> Launcher::spawn(const Arguments& arguments) {
  const std::scoped_lock lock(mutex_);
  children_.remove_if([](const auto& child) { return child->exit_code().has_value(); });
  if (children_.size() >= serve_limits::own_runs) {
    throw HttpError(HttpStatus::too_many, "the server starts at most {} runs at a time", serve_limits::own_runs);
  }

  Arguments argv{assay_, "run", "--output", "none"};
  argv.insert(argv.end(), arguments.begin(), arguments.end());
  return children_.emplace_back(std::make_shared<ChildRun>(std::move(argv), root_));
}

}  // namespace assay
