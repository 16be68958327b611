// What a run tells the world. Every report is a reader of this one stream.
//
// A run is `RunStarted`, the events of its jobs, and `RunFinished`. Every job of the plan gets one `JobFinished`.
// `JobStarted` comes before it only if the job executes or is restored.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "jobs/outcome.hpp"
#include "jobs/plan.hpp"

namespace assay {

enum class Stream : std::uint8_t { out = 1, err = 2 };

/// Its position in a pair of things, one for each stream.
constexpr std::size_t side_of(Stream stream) {
  return stream == Stream::out ? 0 : 1;
}

struct RunStarted {
  const Plan* plan = nullptr;  ///< Valid until `RunFinished` has been read.
  Timestamp at{};
  unsigned slots = 1;
  std::vector<std::optional<Duration>> estimates;  ///< For each job, what it took when it last executed.
};

struct JobStarted {
  JobIndex job = 0;
  Duration at{};  ///< Since the start of the run.
  bool restored = false;
};

struct JobOutput {
  JobIndex job = 0;
  Stream stream = Stream::out;
  std::string_view bytes;  ///< With secrets masked. Valid only while the event is read.
  Duration at{};           ///< Since the start of the execution that printed it.
};

/// The job's whole log, from its first byte, is in this file, so a reader need not keep a copy of what follows.
struct JobLogFile {
  JobIndex job = 0;
  std::string path;
};

/// The attempt so far is void, and the job's log starts afresh.
struct JobRestarted {
  JobIndex job = 0;
  std::string reason;
};

struct ServiceReady {
  JobIndex job = 0;
};

struct JobFinished {
  JobIndex job = 0;
  JobResult result;
};

/// Something that the user should see now: a wait for another run, a cache that cannot be used.
struct Notice {
  Severity severity = Severity::info;
  std::string text;
};

struct RunFinished {
  RunReport report;  ///< The last word: a job's `cache` may differ from that in its `JobFinished`.
};

using Event = std::variant<RunStarted, JobStarted, JobOutput, JobLogFile, JobRestarted, ServiceReady, JobFinished,
                           Notice, RunFinished>;

/// Events arrive one at a time, on a thread that is not the scheduler's. A sink that blocks slows the jobs that print,
/// and nothing else. A sink does not throw.
class EventSink {
 public:
  EventSink() = default;
  EventSink(const EventSink&) = delete;
  EventSink& operator=(const EventSink&) = delete;
  virtual ~EventSink() = default;

  virtual void on(const Event& event) = 0;

  /// No further event is waiting: the time to write what was buffered.
  virtual void flush() {}
};

}  // namespace assay
