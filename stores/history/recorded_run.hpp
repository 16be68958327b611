// A run as its journal tells it so far.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "stores/history/entries.hpp"
#include "stores/history/journal.hpp"

namespace assay {

struct RecordedLog {
  std::vector<journal::Printed> chunks;  ///< The log, or its start if there is a `path`.
  std::string path;
  bool cut = false;
  unsigned restarts = 0;  ///< Each one began the log afresh.
};

struct RecordedJob {
  journal::PlannedJob planned;
  std::optional<Duration> started;
  bool restored = false;
  bool ready = false;
  std::optional<JobResult> result;
  std::uint32_t omitted_problems = 0;
  RecordedLog log;
};

/// `lost` is a run whose journal ends early: it was killed, or could not write.
enum class RunState : std::uint8_t { running, passed, failed, cancelled, lost };

std::string_view name_of(RunState state);

struct RecordedRun {
  std::string id;
  std::string root;  ///< Empty until the journal's first block is whole.
  Timestamp started{};
  int process = 0;
  RunState state = RunState::running;
  Duration duration{};  ///< Until the run ends, up to the latest start or end of a job.
  std::vector<RecordedJob> jobs;
  std::vector<journal::Noticed> notices;
  std::uint64_t revision = 0;  ///< Grows with every change but a job's output.
};

/// Follows one journal, and keeps it open only while it is being written.
class RunFollower {
 public:
  /// Throws `SystemError` if the journal cannot be opened.
  RunFollower(const std::string& folder, const std::string& id);

  /// Reads what was added since the last call.
  void catch_up();

  [[nodiscard]] const RecordedRun& run() const { return run_; }

  /// See `JournalReader::stop`.
  [[nodiscard]] bool stop() const { return journal_ && journal_->stop(); }

 private:
  std::optional<JournalReader> journal_;
  RecordedRun run_;
};

}  // namespace assay
