// The routes for a job's log.
#include <algorithm>
#include <memory>

#include "serve/api/job_log.hpp"
#include "serve/limits.hpp"
#include "support/escapes.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

constexpr std::int64_t most_pace_points = 2000;

struct OpenLog {
  explicit OpenLog(const ApiCall& call)
      : known(JobLog::find(call.services.recent_runs, call.run, call.text("job"))),
        view(call.services.logs.open(known.log, known.finished)) {}

  JobLog known;
  LogView view;
};

HttpReply read_log(const ApiCall& call) {
  const auto opened = std::make_shared<OpenLog>(call);
  const std::uint64_t end = call.number("offset") + call.number("length");

  auto source = [opened, end, offset = call.number("offset")]() mutable -> std::optional<std::string> {
    const auto frame = offset < end ? opened->view.read_from(offset) : std::nullopt;
    if (!frame) {
      return std::nullopt;
    }
    const std::string_view bytes = frame->bytes.substr(0, end - offset);
    offset += bytes.size();
    return std::string(bytes);
  };
  return {.type = "application/octet-stream",
          .source = std::move(source),
          .headers = {{"Assay-Restored", opened->known.restored ? "true" : "false"}}};
}

/// What a mark's frames brought is known at the next mark. Of marks that are close in time, the first speaks for all.
Json pace_json(const LogIndex& index) {
  const std::int64_t step = (to_milliseconds(index.end.at) / most_pace_points) + 1;
  Json pace = Json::array();
  std::int64_t next_ms = 0;

  for (std::size_t mark = 0; mark < index.marks.size(); ++mark) {
    if (const std::int64_t at_ms = to_milliseconds(index.marks[mark].at); at_ms >= next_ms || pace.empty()) {
      pace.push_back({{"at_ms", at_ms}});
      next_ms = at_ms + step;
    }
    pace.back()["lines"] = (mark + 1 < index.marks.size() ? index.marks[mark + 1] : index.end).place.lines();
  }
  return pace;
}

HttpReply outline_log(const ApiCall& call) {
  const OpenLog opened(call);
  const LogIndex& index = opened.view.index();

  Json document = opened.known.heading();
  document.update({{"bytes", index.end.byte},
                   {"lines", index.end.place.lines()},
                   {"duration_ms", to_milliseconds(index.end.at)},
                   {"finished", opened.known.finished},
                   {"cut", opened.known.log.cut},
                   {"restarts", opened.known.log.restarts},
                   {"pace", pace_json(index)}});
  return document_reply(document);
}

HttpReply read_log_lines(const ApiCall& call) {
  OpenLog opened(call);
  const std::uint64_t count = call.number("count");
  Json document = opened.known.heading();
  Json& lines = document["lines"] = Json::array();

  std::string scratch;
  opened.view.visit_lines(call.number("from"), [&](const LogLine& line) {
    if (lines.size() < count) {
      const std::string text = valid_utf8(visible_text(line.bytes, KeptEscapes::colours, scratch));
      lines.push_back({{"text", text}, {"at_ms", to_milliseconds(line.at)}});
    }
    return lines.size() < count;
  });
  return document_reply(document);
}

HttpReply search_log(const ApiCall& call) {
  OpenLog opened(call);
  const std::uint64_t skip = call.number("skip");
  LineSearch search(call.text("text"));
  std::uint64_t count = 0;
  std::vector<std::uint64_t> numbers;

  opened.view.visit_lines(0, [&](const LogLine& line) {
    if (search.matches(line.bytes) && count++ >= skip && numbers.size() < serve_limits::lines_per_reply) {
      numbers.push_back(line.number);
    }
    return true;
  });

  Json document = opened.known.heading();
  document.update({{"count", count}, {"lines", numbers}});
  return document_reply(document);
}

HttpReply stream_log(const ApiCall& call) {
  const auto resumed = call.request.header("last-event-id");
  const std::uint64_t offset = resumed ? checked_number({.name = "Last-Event-ID"}, *resumed) : call.number("offset");
  return call.services.streams.open(log_events(call, offset));
}

}  // namespace

std::vector<ApiRoute> log_routes() {
  using enum HttpStatus;
  using enum ApiParameter::Kind;
  const ApiParameter job{"job", text, "A job's name"};
  const ApiParameter offset{"offset", number, "The first byte"};

  return {
      {.method = "GET",
       .path = "/api/runs/{run}/log",
       .name = "readLog",
       .summary = "A range of a job's exact output so far; the header `Assay-Restored` is `true` or `false`",
       .query = {job, offset, {"length", number, "At most this many bytes", largest_api_number, true}},
       .errors = {not_found, gone},
       .answer = read_log},
      {.method = "GET",
       .path = "/api/runs/{run}/log/outline",
       .name = "outlineLog",
       .summary = "A log's size and pace",
       .query = {job},
       .schema = "LogOutline",
       .errors = {not_found, gone},
       .answer = outline_log},
      {.method = "GET",
       .path = "/api/runs/{run}/log/lines",
       .name = "readLogLines",
       .summary = "A range of a log's lines, as a terminal would show them",
       .query = {job,
                 {"from", number, "The first line, from 0"},
                 {"count", number, "At most this many", serve_limits::lines_per_reply, true}},
       .schema = "LogLines",
       .errors = {not_found, gone},
       .answer = read_log_lines},
      {.method = "GET",
       .path = "/api/runs/{run}/log/search",
       .name = "searchLog",
       .summary = "The numbers of the next 1000 lines that hold a text",
       .query = {job,
                 {"text", text, "ASCII letters match in either case"},
                 {"skip", number, "How many matching lines to pass over"}},
       .schema = "LogMatches",
       .errors = {not_found, gone},
       .answer = search_log},
      {.method = "GET",
       .path = "/api/runs/{run}/log/events",
       .name = "streamLog",
       .summary = "A job's output, live; an event's ID is the next offset, and `Last-Event-ID` resumes there",
       .query = {job, offset},
       .events = {{"output", "LogOutput"}, {"restart", "LogRestart"}, {"end", "LogEnd"}, {"error", "Error"}},
       .errors = {not_found, gone, too_many},
       .answer = stream_log},
  };
}

}  // namespace assay
