// Cold runs against warm runs, for each job and for the whole pipeline.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "orchestrator/bench/trial.hpp"

namespace assay {

/// The runs of one warmth, for one job or for all.
struct Series {
  std::vector<Duration> samples;  ///< In the order taken. Never empty.
  std::size_t executed = 0;       ///< Summed over the runs, as is `restored`.
  std::size_t restored = 0;

  [[nodiscard]] Duration median() const;
  [[nodiscard]] Duration shortest() const;
  [[nodiscard]] Duration longest() const;
};

struct JobComparison {
  std::string name;
  Series cold;
  Series warm;
  std::string reason;  ///< Why a warm run executed it. Empty if none did.
};

struct PipelineSeries : Series {
  std::vector<std::string> downloads;      ///< One state for each run, under `verify`.
  std::vector<std::string> critical_path;  ///< By each job's median.
  Duration critical_duration{};
};

struct Comparison {
  std::vector<JobComparison> jobs;
  PipelineSeries cold;
  PipelineSeries warm;

  /// The cold median over the warm one.
  [[nodiscard]] double speedup() const;
};

Comparison compare(const Trials& trials);

}  // namespace assay
