#include "orchestrator/watch/watch.hpp"

#include <asio/io_context.hpp>
#include <asio/steady_timer.hpp>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdio>
#include <exception>

#include "orchestrator/select/narrowing.hpp"
#include "orchestrator/watch/edits.hpp"
#include "orchestrator/watch/kept_services.hpp"
#include "sandbox/environment.hpp"
#include "sandbox/secrets.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

/// Long enough for an editor to finish saving. It counts from the first event, so that a busy file cannot put it off.
constexpr std::chrono::milliseconds settling_time{50};

void tell_watcher(const std::string& text) {
  static_cast<void>(std::fputs(fmt::format("assay: {}\n", text).c_str(), stderr));
}

class Watcher {
 public:
  Watcher(EventLoop& loop, const Workspace& workspace, const Plan& plan, Replan replan, const RunSettings& settings,
          Executor& executor)
      : loop_(&loop),
        settings_(settings),
        services_(loop, executor, settings.reports),
        replan_(std::move(replan)),
        timer_(loop.context()),
        scope_(workspace, plan),
        edits_(loop.context(), scope_, [this] { look_soon(); }) {}

  int watch() {
    services_.stop_outdated(scope_.plan(), std::vector<bool>(scope_.plan().jobs.size()));
    for (std::optional<Plan> round = scope_.plan(); round; round = await_round()) {
      services_.begin_round(*round, SecretMask(secrets_of(scope_.workspace(), caller_environment())));
      edits_.begin_run(*round, !services_.can_keep());
      const RunReport report = run_round(*round);
      remember(*round, report);
      scope_.learn_from(*round);
      services_.end_round(*round, report);
      come_to_rest();
    }
    return 128 + loop_->signal();
  }

 private:
  void come_to_rest() {
    if (services_.any()) {
      edits_.outlast_run(services_.age());
    } else {
      end_run();
    }
  }

  void end_run() {
    if (edits_.is_in_run()) {
      std::ranges::for_each(edits_.end_run(), tell_watcher);
    }
  }

  RunReport run_round(const Plan& round) {
    settings_.options.hands_services_over = services_.can_keep();
    ReportedRun run(*loop_, scope_.workspace(), round, settings_, services_);
    running_ = &run;
    RunReport report = run.run();
    running_ = nullptr;

    if (std::exchange(cancelled_, false)) {
      owe_unfinished(round, report);
    }
    return report;
  }

  void owe_unfinished(const Plan& round, const RunReport& report) {
    for (JobIndex job = 0; job < round.jobs.size(); ++job) {
      const JobState state = report.results[job].state;
      if (state == JobState::cancelled || state == JobState::skipped) {
        owed_.insert(round.jobs[job].name);
      }
    }
  }

  /// A later run that leaves a failed job out must not look like the all-clear.
  void remember(const Plan& round, const RunReport& report) {
    for (JobIndex job = 0; job < round.jobs.size(); ++job) {
      const JobState state = report.results[job].state;
      if (state == JobState::passed) {
        failing_.erase(round.jobs[job].name);
      } else if (is_failure(state)) {
        failing_.insert(round.jobs[job].name);
      }
    }
  }

  void look_soon() {
    if (std::exchange(timer_is_set_, true)) {
      return;
    }
    timer_.expires_after(settling_time);
    timer_.async_wait([this, alive = std::weak_ptr(lifetime_)](const std::error_code& /*error*/) {
      if (!alive.expired()) {
        timer_is_set_ = false;
        look();
      }
    });
  }

  /// An exception must not unwind through a scheduler whose jobs still run.
  void look() {
    try {
      edits_.look();
    } catch (const std::exception&) {
      failure_ = std::current_exception();
    }

    if (running_ != nullptr && (failure_ || edits_.outdate_run()) && !std::exchange(cancelled_, true)) {
      running_->cancel();
    }
  }

  /// Nothing once a signal has come.
  std::optional<Plan> await_round() {
    bool announced = false;
    while (loop_->signal() == 0) {
      if (failure_) {
        std::rethrow_exception(failure_);
      }
      if (edits_.any() || (!owed_.empty() && !announced)) {
        end_run();
        if (auto round = plan_round()) {
          return round;
        }
        come_to_rest();
      }
      if (!std::exchange(announced, true)) {
        announce_waiting();
      }

      bool signalled = false;
      loop_->run_until([&] { return signalled || failure_ || edits_.any(); }, [&](unsigned) { signalled = true; });
    }
    return std::nullopt;
  }

  void announce_waiting() const {
    std::string failing;
    for (const Job& job : scope_.plan().jobs) {
      failing += failing_.contains(job.name) ? (failing.empty() ? "; failing: " : ", ") + job.name : "";
    }

    const std::vector<std::string> stopped = services_.stopped();
    const std::string waiting = fmt::format("; stopped until the next edit: {}", fmt::join(stopped, ", "));
    tell_watcher("watching for changes" + failing + (stopped.empty() ? "" : waiting));
  }

  /// A broken configuration is shown, and the changes wait for a good one.
  bool reload() {
    try {
      Workspace workspace = load_workspace(scope_.workspace().root);
      Plan plan = replan_(workspace);
      scope_.replace(std::move(workspace), std::move(plan));
      return true;
    } catch (const Error& error) {
      tell_watcher(error.what());
      edits_.postpone();
      return false;
    }
  }

  std::optional<Plan> plan_round() {
    if (!reload()) {
      return std::nullopt;
    }

    const std::string cause = edits_.describe();
    std::vector<bool> wanted = scope_.affected_by(edits_.take());
    Plan round = scope_.plan();
    const std::vector<bool> to_start = services_.stop_outdated(round, wanted);
    for (JobIndex job = 0; job < round.jobs.size(); ++job) {
      wanted[job] = wanted[job] || to_start[job] || owed_.contains(round.jobs[job].name);
    }
    owed_.clear();

    narrow_plan(round, wanted);
    if (std::ranges::all_of(round.roles, [](Role role) { return role == Role::left_out; })) {
      return std::nullopt;
    }
    tell_watcher(cause);
    return round;
  }

  EventLoop* loop_;
  RunSettings settings_;
  KeptServices services_;  ///< It runs the loop as it goes, so what the loop could call back must have gone before.
  Replan replan_;
  std::shared_ptr<bool> lifetime_ = std::make_shared<bool>();  ///< The timer's handler may be queued when this goes.
  asio::steady_timer timer_;
  bool timer_is_set_ = false;
  WatchScope scope_;
  Edits edits_;

  ReportedRun* running_ = nullptr;
  bool cancelled_ = false;
  std::exception_ptr failure_;
  std::set<std::string> owed_;  ///< The jobs that a cancelled run did not finish.
  std::set<std::string> failing_;
};

}  // namespace

int watch_workspace(EventLoop& loop, const Workspace& workspace, const Plan& first_plan, const Replan& replan,
                    const RunSettings& settings, Executor& executor) {
  return Watcher(loop, workspace, first_plan, replan, settings, executor).watch();
}

}  // namespace assay
