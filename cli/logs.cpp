// `assay logs`.

#include <array>
#include <memory>
#include <thread>

#include "cache/stored.hpp"
#include "cli/commands.hpp"
#include "cli/here.hpp"
#include "report/terminal/console.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

struct LogsFlags {
  std::string job;
  std::string replay = "instant";
  std::string output = "raw";
  std::string format = "text";
};

struct JobLog {
  const Job* job = nullptr;
  LatestRun run;
};

std::vector<JobLog> latest_logs(const Workspace& workspace, CacheStore& store, const std::string& name) {
  std::vector<JobLog> logs;
  for (const JobIndex index : select_jobs(workspace, selection_here(workspace, {name}))) {
    const Job& job = workspace.jobs[index];
    if (auto run = store.latest(workspace.root, job.name); run && (run->log.blob || !run->log.frames.empty())) {
      logs.push_back({&job, std::move(*run)});
    }
  }

  if (logs.empty()) {
    throw Error("no log of {} is kept: it has not run here, or its log was evicted", printable(name));
  }
  return logs;
}

std::string heading_of(const JobLog& log) {
  const LatestRun& run = log.run;
  const std::string code =
      run.exit_code.value_or(0) != 0 ? fmt::format(" with exit code {}", run.exit_code.value_or(0)) : "";
  const std::string restored = run.restored ? fmt::format(", {}", restored_label) : "";
  return fmt::format("{}: {}{} after {}{}", printable(log.job->name), name_of(run.state), code,
                     format_duration(run.duration), restored);
}

void show_log(Console& console, LogReader reader, const LogsFlags& flags) {
  std::array filters{console.escape_filter(Stream::out), console.escape_filter(Stream::err)};
  std::string scratch;
  const Stopwatch clock;

  while (const auto frame = reader.next()) {
    if (flags.replay == "paced") {
      console.flush();
      std::this_thread::sleep_for(frame->at - clock.elapsed());
    }

    EscapeFilter& filter = filters.at(side_of(frame->stream));
    console.print(0, frame->stream, flags.output == "raw" ? frame->bytes : filter.filter(frame->bytes, scratch));
  }

  console.flush();
  if (!reader.finished()) {
    throw Error("the log is cut short");
  }
}

/// Written a chunk at a time, since a log may not fit in memory.
void print_log_json(const JobLog& log, LogReader reader) {
  const Json head{{"name", valid_utf8(log.job->name)},
                  {"state", name_of(log.run.state)},
                  {"exit_code", or_null(log.run.exit_code)},
                  {"restored", log.run.restored},
                  {"duration_ms", to_milliseconds(log.run.duration)}};
  const std::string opened = head.dump();
  fmt::print(R"({},"chunks":[)", opened.substr(0, opened.size() - 1));

  for (const char* separator = ""; const auto frame = reader.next(); separator = ",") {
    const Json chunk{{"stream", frame->stream == Stream::out ? "stdout" : "stderr"},
                     {"at_ms", to_milliseconds(frame->at)},
                     {"text", valid_utf8(frame->bytes)}};
    fmt::print("{}\n{}", separator, chunk.dump());
  }
  fmt::print("]}}");
}

int show_logs(const LogsFlags& flags) {
  const Workspace workspace = workspace_here();
  const auto store = open_store(workspace, StoreAccess::read_only);
  const std::vector<JobLog> logs = latest_logs(workspace, *store, flags.job);

  if (flags.format == "json") {
    fmt::print(R"({{"jobs":[)");
    for (const JobLog& log : logs) {
      fmt::print("{}", &log == logs.data() ? "" : ",");
      print_log_json(log, LogReader(store->blobs().locate(log.run.log)));
    }
    fmt::print("]}}\n");
    return 0;
  }

  Console console({.raw = true});
  for (const JobLog& log : logs) {
    console.say(heading_of(log));
    show_log(console, LogReader(store->blobs().locate(log.run.log)), flags);
  }
  console.check();
  return 0;
}

}  // namespace

Command logs_command() {
  const auto flags = std::make_shared<LogsFlags>();
  return {.name = "logs",
          .summary = "Replay a job's latest log, passed or failed",
          .examples = {"assay logs test", "assay logs build --replay paced  # as it happened",
                       "assay logs test --output plain | grep FAIL"},
          .options = {{.names = "JOB", .help = "A name or glob", .target = &flags->job, .required = true},
                      {"--replay", "How fast to show it", &flags->replay, "PACE", {"instant", "paced"}},
                      {"--output",
                       "Its exact bytes, or without the colours that this output cannot show",
                       &flags->output,
                       "MODE",
                       {"raw", "plain"}},
                      format_option(flags->format)},
          .run = [flags] { return show_logs(*flags); }};
}

}  // namespace assay
