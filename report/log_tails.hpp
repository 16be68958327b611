// The end of each failed job's output, for the reports that repeat it.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "jobs/events.hpp"

namespace assay {

class LogTails : public EventSink {
 public:
  /// Keeps the last `limit` bytes of a job while it runs, and afterwards only if it failed.
  explicit LogTails(std::size_t limit) : limit_(limit) {}

  void on(const Event& event) override;

  /// Up to `count` last lines, each as a `visible_line`.
  [[nodiscard]] std::vector<std::string> lines(JobIndex job, std::size_t count) const;

 private:
  void append(JobIndex job, std::string_view bytes);

  std::size_t limit_;
  std::unordered_map<JobIndex, std::string> tails_;
};

/// What the reports that are written at a run's end have to go on.
struct FinishedRun {
  const Plan& plan;
  const RunReport& report;
  const LogTails& tails;
  Timestamp started_at;
};

}  // namespace assay
