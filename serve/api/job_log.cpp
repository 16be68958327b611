#include "serve/api/job_log.hpp"

#include <algorithm>
#include <array>
#include <memory>

#include "serve/api/run_documents.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

class LogFeed {
 public:
  LogFeed(const ApiCall& call, std::uint64_t offset)
      : services_(call.services),
        run_(call.run),
        known_(JobLog::find(services_.recent_runs, run_, call.text("job"))),
        view_(std::in_place, services_.logs.open(known_.log, known_.finished)),
        offset_(offset) {}

  std::optional<std::string> next() {
    try {
      return view_ ? std::optional(advance()) : std::nullopt;
    } catch (const Error& error) {
      view_.reset();
      return format_event("error", error_reply(error).body);
    }
  }

 private:
  std::string advance() {
    if (const auto frame = view_->read_from(offset_)) {
      offset_ += frame->bytes.size();
      return output(*frame, false);
    }
    if (known_.finished) {
      return end();
    }
    return look_again();
  }

  /// Holds back the start of a character until the same stream completes it, or until the `last` call.
  std::string output(const Frame& frame, bool last) {
    const bool is_out = frame.stream == Stream::out;
    std::string& held = held_.at(is_out ? 0 : 1);
    std::string text = held.append(frame.bytes);
    held.erase(0, text.size() - (last ? 0 : unfinished_character(text)));
    text.resize(text.size() - held.size());
    if (text.empty()) {
      return {};
    }

    const Json data{
        {"stream", is_out ? "out" : "err"}, {"at_ms", to_milliseconds(frame.at)}, {"text", valid_utf8(text)}};
    return format_event("output", dump_json(data, -1), std::to_string(offset_ - held.size()));
  }

  std::string end() {
    const Duration at = view_->index().end.at;
    std::string events = output({Stream::out, at}, true);
    events += output({Stream::err, at}, true);
    view_.reset();

    Json data = known_.heading();
    data["state"] = known_.state;
    data["cut"] = known_.log.cut;
    return events + format_event("end", dump_json(data, -1));
  }

  std::string look_again() {
    const unsigned restarts = known_.log.restarts;
    known_ = JobLog::find(services_.recent_runs, run_, known_.job);
    view_.emplace(services_.logs.open(known_.log, known_.finished));
    if (known_.log.restarts == restarts) {
      return {};
    }

    offset_ = 0;
    held_ = {};
    return format_event("restart", dump_json({{"restarts", known_.log.restarts}}, -1), "0");
  }

  ApiServices& services_;
  std::string run_;
  JobLog known_;
  std::optional<LogView> view_;  ///< Until the last event.
  std::uint64_t offset_;
  std::array<std::string, 2> held_;
};

}  // namespace

JobLog JobLog::find(RecentRuns& recent_runs, const std::string& run, const std::string& job) {
  JobLog found;
  recent_runs.visit(run, [&](const RecordedRun& recorded) {
    const auto named = std::ranges::find_if(
        recorded.jobs, [&](const RecordedJob& candidate) { return valid_utf8(candidate.planned.name) == job; });
    if (named == recorded.jobs.end()) {
      throw HttpError(HttpStatus::not_found, "the run has no job '{}'", printable(job));
    }

    const bool finished = named->result || recorded.state != RunState::running;
    found = {job, state_word(recorded, *named), named->restored, finished, named->log};
  });
  return found;
}

Json JobLog::heading() const {
  return {{"job", job}, {"restored", restored}};
}

BodySource log_events(const ApiCall& call, std::uint64_t offset) {
  return [feed = std::make_shared<LogFeed>(call, offset)] { return feed->next(); };
}

}  // namespace assay
