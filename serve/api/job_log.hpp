// One job's log in one run: as it stands, and as it grows.
#pragma once

#include <cstdint>
#include <string>

#include "serve/api/route.hpp"

namespace assay {

/// A copy, taken before the log itself is read: if it says `finished`, what is read afterwards is the whole log.
struct JobLog {
  /// Throws `HttpError` if the history has no such run, or the run no such job.
  static JobLog find(RecentRuns& recent_runs, const std::string& run, const std::string& job);

  /// The start of every document about it.
  [[nodiscard]] Json heading() const;

  std::string job;
  std::string_view state;
  bool restored = false;
  bool finished = false;
  RecordedLog log;
};

/// The server-sent events of a log from the byte `offset` on, until its job has ended.
BodySource log_events(const ApiCall& call, std::uint64_t offset);

}  // namespace assay
