// The seam between the scheduler and whatever remembers results. `run` and `verify` each have their own policy.
//
// For a job with a command the scheduler calls `claim` and `look_up`; on a miss `prepare` before each attempt and
// `record` after the last; and `release`. A job that has to wait for a slot releases its claim, and starts over once it
// has one. A service gets only `record`. The calls for one job never overlap. Those for different jobs do: `look_up`,
// `prepare` and `record` run on a pool and may block, and the others must be quick.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "jobs/events.hpp"
#include "sandbox/observation.hpp"
#include "stores/log.hpp"

namespace assay {

struct Hit {
  LogReader log;  ///< Already verified.
  std::string log_file;
  Duration duration{};  ///< Of the real run.
  std::vector<Problem> problems;
};

struct Lookup {
  CacheReport report;
  std::optional<Hit> hit;  ///< If present, the job's outputs are in place, unless this is a dry run.
};

/// What the last attempt of a job left.
struct Execution {
  JobResult result;        ///< Its `cache` is that of the look-up.
  std::optional<Log> log;  ///< Absent if it could not be written. Its file is now the cache's to keep or remove.
  std::optional<Observation> observation;
  std::vector<std::string> cut_short;  ///< Files that a leftover process was writing when it had to be ended.
  Duration queued{};                   ///< In the executor, before the command started.
  bool lost = false;                   ///< Its machine went away.
  bool log_names_root = false;
  bool log_is_for_terminal = false;  ///< It ran on a terminal and printed escape sequences.
};

class ResultCache {
 public:
  ResultCache() = default;
  ResultCache(const ResultCache&) = delete;
  ResultCache& operator=(const ResultCache&) = delete;
  virtual ~ResultCache() = default;

  /// What the job took when it last executed.
  virtual std::optional<Duration> estimate(JobIndex /*job*/) { return std::nullopt; }

  /// Asked before the run starts. If not, the job is looked up only once it has its slot.
  virtual bool may_restore(JobIndex /*job*/) { return true; }

  /// False while another run is at this job. Never waits.
  virtual bool claim(JobIndex /*job*/) { return true; }

  virtual void release(JobIndex /*job*/) {}

  virtual Lookup look_up(JobIndex job) = 0;

  /// Makes the workspace ready for an attempt, and says whether to observe it.
  virtual bool prepare(JobIndex /*job*/) { return false; }

  /// An observed attempt was void because the job needs ptrace or setuid. The next `prepare` must say no.
  virtual void needs_tracing(JobIndex /*job*/, const std::string& /*gap*/) {}

  /// A new path for a log that has outgrown memory.
  virtual std::string new_log_path() = 0;

  /// Called whatever the state. Only a first attempt that passed may be stored.
  virtual CacheReport record(JobIndex job, Execution execution) = 0;

  /// What the user should be told, since the last call.
  virtual std::vector<Notice> take_notices() { return {}; }

  /// After the last job, and before the report is published.
  virtual void finish(RunReport& /*report*/) {}
};

}  // namespace assay
