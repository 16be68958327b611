// The routes for recent runs, and the notifications about them.
#include <map>

#include "serve/api/route.hpp"
#include "serve/api/run_documents.hpp"

namespace assay {
namespace {

/// However fast jobs come and go, a listener hears of a run at most this often.
constexpr std::chrono::milliseconds news_interval{100};

/// Tells one listener what has happened since it began to listen.
class RunNews {
 public:
  explicit RunNews(RecentRuns& recent_runs) : recent_runs_(recent_runs) {
    recent_runs_.visit_all([this](const RecordedRun& run) { told_.emplace(run.id, run.revision); });
  }

  std::optional<std::string> operator()() {
    std::string events;
    if (since_last_.elapsed() < news_interval) {
      return events;
    }

    std::map<std::string, std::uint64_t> revisions;
    recent_runs_.visit_all([&](const RecordedRun& run) {
      events.insert(0, news_of(run));
      revisions.emplace(run.id, run.revision);
    });
    for (const auto& [id, revision] : told_) {
      events += revisions.contains(id) ? "" : format_event("run_removed", dump_json({{"id", id}}, -1));
    }

    told_ = std::move(revisions);
    since_last_ = {};
    return events;
  }

 private:
  [[nodiscard]] std::string news_of(const RecordedRun& run) const {
    const auto told = told_.find(run.id);
    if (told != told_.end() && told->second == run.revision) {
      return {};
    }
    if (run.state != RunState::running) {
      return format_event("run_finished", dump_json(run_outcome_json(run), -1));
    }
    return format_event(told == told_.end() ? "run_started" : "run_changed", dump_json(run_summary_json(run), -1));
  }

  RecentRuns& recent_runs_;
  std::map<std::string, std::uint64_t> told_;
  Stopwatch since_last_;
};

HttpReply list_runs(const ApiCall& call) {
  Json runs = Json::array();
  call.services.recent_runs.visit_all([&](const RecordedRun& run) { runs.push_back(run_summary_json(run)); });
  return document_reply({{"runs", std::move(runs)}});
}

HttpReply show_run(const ApiCall& call) {
  Json document;
  call.services.recent_runs.visit(call.run, [&](const RecordedRun& run) { document = run_detail_json(run); });
  return document_reply(document);
}

HttpReply stop_run(const ApiCall& call) {
  call.services.recent_runs.stop(call.run);
  return document_reply({{"id", call.run}});
}

HttpReply stream_notifications(const ApiCall& call) {
  return call.services.streams.open(RunNews(call.services.recent_runs));
}

}  // namespace

std::vector<ApiRoute> run_routes() {
  using enum HttpStatus;
  return {
      {.method = "GET",
       .path = "/api/runs",
       .name = "listRuns",
       .summary = "The recent runs, whoever started them",
       .schema = "RunList",
       .answer = list_runs},
      {.method = "GET",
       .path = "/api/runs/{run}",
       .name = "showRun",
       .summary = "One run with its jobs, their problems and its critical path",
       .schema = "Run",
       .errors = {not_found},
       .answer = show_run},
      {.method = "POST",
       .path = "/api/runs/{run}/stop",
       .name = "stopRun",
       .summary = "Stops a run as Ctrl-C would",
       .status = accepted,
       .schema = "RunId",
       .errors = {not_found, conflict},
       .answer = stop_run},
      {.method = "GET",
       .path = "/api/notifications",
       .name = "streamNotifications",
       .summary = "Runs as they start, change, finish and leave the history",
       .events = {{"run_started", "RunSummary"},
                  {"run_changed", "RunSummary"},
                  {"run_finished", "RunOutcome"},
                  {"run_removed", "RunId"}},
       .errors = {too_many},
       .answer = stream_notifications},
  };
}

}  // namespace assay
