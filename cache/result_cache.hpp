// The seam between the scheduler and whatever remembers results. `run` and `verify` each have their own policy.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "jobs/events.hpp"
#include "sandbox/observation.hpp"
#include "stores/cache/claims.hpp"
#include "stores/log.hpp"

namespace assay {

struct Hit {
  LogReader log;  ///< Already verified.
  std::string log_file;
  Duration duration{};  ///< Of the real run.
  std::vector<Problem> problems;
  bool changes_files = false;  ///< Its restore does, and so needs the job's locks.
};

struct Lookup {
  CacheReport report;
  std::optional<Hit> hit;
};

struct Preparation {
  bool observe = false;
  Environment variables;  ///< On top of those that the job always gets.
};

/// What an attempt of a job left.
struct Execution {
  JobResult result;        ///< Its `cache` is that of the look-up.
  std::optional<Log> log;  ///< Absent if it could not be written. Its file is now the cache's to keep or remove.
  std::optional<Observation> observation;
  std::vector<std::string> cut_short;  ///< Files that a leftover process was writing when it had to be ended.
  Duration queued{};                   ///< In the executor, before the command started.
  bool lost = false;                   ///< Its machine went away.
  bool will_repeat = false;
  bool log_contains_root = false;
  bool log_is_for_terminal = false;  ///< It ran on a terminal and printed escape sequences.
};

struct Recorded {
  CacheReport report;
  std::optional<std::string> repeat;  ///< Why the attempt was void, so that the job must run again.
};

/// One job's dealings with the cache. Its calls never overlap, though those of different jobs do. The steps from
/// `look_up` on run on a pool and may block, and the others must be quick.
class JobCache {
 public:
  JobCache() = default;
  JobCache(const JobCache&) = delete;
  JobCache& operator=(const JobCache&) = delete;
  virtual ~JobCache() = default;

  /// What the job took when it last executed.
  virtual std::optional<Duration> estimate() { return std::nullopt; }

  /// Asked before the run starts. If not, the job is looked up only once it has its slot.
  virtual bool may_restore() { return true; }

  /// Keeps other runs away from the job until `release`. If one is at it, says which. Never waits.
  virtual std::optional<OtherRun> claim() { return std::nullopt; }

  virtual void release() {}

  /// Finds a result, and changes nothing.
  virtual Lookup look_up() = 0;

  /// Puts the files of the result just found in place. If that fails, gives the report of a miss.
  virtual std::optional<CacheReport> restore() { return std::nullopt; }

  /// Makes the workspace ready for an attempt.
  virtual Preparation prepare() { return {}; }

  /// After each attempt, whatever its state. Only a pass that needed no retry may be stored.
  virtual Recorded record(Execution execution) = 0;
};

class ResultCache {
 public:
  ResultCache() = default;
  ResultCache(const ResultCache&) = delete;
  ResultCache& operator=(const ResultCache&) = delete;
  virtual ~ResultCache() = default;

  virtual JobCache& of(JobIndex job) = 0;

  /// A new path for a log that has outgrown memory.
  virtual std::string new_log_path() = 0;

  /// What the user should be told, since the last call.
  virtual std::vector<Notice> take_notices() { return {}; }

  /// Cuts long work on the pool short.
  virtual void cancel() {}

  /// After the last job, and before the report is published.
  virtual void finish(RunReport& /*report*/) {}
};

}  // namespace assay
