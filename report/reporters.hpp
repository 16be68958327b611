// The readers of a run's events that a command line can ask for.
#pragma once

#include <memory>
#include <string>

#include "jobs/events.hpp"

namespace assay {

enum class OutputMode : std::uint8_t { grouped, stream, errors, raw, none };

struct ReportOptions {
  OutputMode output = OutputMode::grouped;
  bool keep_stdout = false;  ///< Standard output is kept for a JSON document, so jobs' output goes to standard error.
  bool notify = false;
  std::string junit_file;
  std::string sarif_file;
  std::string trace_file;
};

/// The terminal and every report that was asked for, as one sink for one run.
class Reporters : public EventSink {
 public:
  /// Throws `UsageError` if a report's file cannot be written.
  explicit Reporters(const ReportOptions& options);
  ~Reporters() override;

  /// One more reader.
  void add(std::unique_ptr<EventSink> sink);

  void on(const Event& event) override;
  void flush() override;

  /// Whether a person is watching in colour, so that jobs should be given terminals.
  [[nodiscard]] bool shows_colour() const;

  /// After the run: throws an `Error` if a report could not be written.
  void check() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The document of `assay run --format json`.
std::string run_document(const Plan& plan, const RunReport& report);

}  // namespace assay
