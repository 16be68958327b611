// How a job, and a run, turned out.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "jobs/job.hpp"
#include "support/clock.hpp"

namespace assay {

/// How a restored job is labelled, wherever it is shown.
inline constexpr std::string_view restored_label = "restored from cache";

enum class JobState : std::uint8_t { passed, failed, timed_out, skipped, cancelled, not_selected, error };

/// Whether the job itself went wrong, as opposed to being held up by another.
bool is_failure(JobState state);

enum class CacheStatus : std::uint8_t { hit, miss, off, refused };

/// Why a job that passed was not stored. The numbers are stored, so a new reason goes at the end.
enum class Refusal : std::uint8_t {
  too_many_files,
  input_changed,
  changed_source,
  undeclared_output,
  changed_outside,
  shared_output,
  unstorable_output,
  connection,
  needs_tracing,
  unobserved,
  flaky,
  too_large,
  tool_failed,
  store_failed,
  secret,
  cut_short,
};

enum class Severity : std::uint8_t { error, warning, info };

/// The words used in JSON.
std::string_view name_of(JobState state);
std::string_view name_of(CacheStatus status);
std::string_view name_of(Refusal refusal);
std::string_view name_of(Severity severity);

struct Problem {
  std::string file;  ///< From the workspace root if it lies inside, else absolute.
  std::optional<std::uint32_t> line;
  std::optional<std::uint32_t> column;
  Severity severity = Severity::error;
  std::string message;
  std::optional<std::string> code;

  bool operator==(const Problem&) const = default;

  static auto fields(auto& self, auto visit) {
    return visit(self.file, self.line, self.column, self.severity, self.message, self.code);
  }
};

struct CacheReport {
  CacheStatus status = CacheStatus::off;
  std::string reason;  ///< Why it missed or, with a `refusal`, why it was not stored.
  bool stored = false;
  std::optional<Refusal> refusal;

  static auto fields(auto& self, auto visit) { return visit(self.status, self.reason, self.stored, self.refusal); }
};

struct JobResult {
  JobState state = JobState::skipped;
  std::optional<int> exit_code;  ///< 128+N after signal N. Absent if no process ended.
  std::string detail;            ///< What the state alone does not say: "needs build, which failed".
  unsigned attempts = 0;         ///< Executions that count towards `retries`.
  Duration started{};            ///< Since the start of the run.
  Duration duration{};           ///< In this run, without waiting.
  Duration saved{};              ///< For a restored job, what its real run took beyond that.
  CacheReport cache;
  std::vector<Problem> problems;

  static auto fields(auto& self, auto visit) {
    return visit(self.state, self.exit_code, self.detail, self.attempts, self.started, self.duration, self.saved,
                 self.cache, self.problems);
  }

  [[nodiscard]] bool restored() const { return state == JobState::passed && cache.status == CacheStatus::hit; }

  [[nodiscard]] bool flaky() const { return state == JobState::passed && attempts > 1; }
};

struct RunReport {
  std::vector<JobResult> results;  ///< One for each job of the plan.
  std::vector<std::string> hints;  ///< Advice for the summary, such as a missing `needs`.
  Duration duration{};
  bool dry_run = false;  ///< If so, each job is `skipped` and its `cache` says what would happen.

  static auto fields(auto& self, auto visit) { return visit(self.results, self.hints, self.duration, self.dry_run); }

  [[nodiscard]] bool passed() const;
};

}  // namespace assay
