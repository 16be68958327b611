// The report of `assay bench --format json`.
#include "orchestrator/bench/documents.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

/// A restored job often takes less than one.
double exact_milliseconds(Duration duration) {
  return std::chrono::duration<double, std::milli>(duration).count();
}

Json series_json(const Series& series) {
  Json samples = Json::array();
  for (const Duration sample : series.samples) {
    samples.push_back(exact_milliseconds(sample));
  }

  return {{"median_ms", exact_milliseconds(series.median())},
          {"min_ms", exact_milliseconds(series.shortest())},
          {"max_ms", exact_milliseconds(series.longest())},
          {"samples_ms", samples},
          {"executed", series.executed},
          {"restored", series.restored}};
}

Json pipeline_json(const PipelineSeries& series) {
  Json document = series_json(series);
  document["downloads"] = series.downloads.empty() ? Json() : Json(series.downloads);
  document["critical_path"] = {{"jobs", series.critical_path},
                               {"duration_ms", exact_milliseconds(series.critical_duration)}};
  return document;
}

}  // namespace

std::string bench_document(const Comparison& comparison, const BenchConditions& conditions) {
  Json document = {{"version", 1}, {"rounds", comparison.cold.samples.size()}, {"jobs", Json::array()}};

  for (const JobComparison& job : comparison.jobs) {
    document["jobs"].push_back({{"name", valid_utf8(job.name)},
                                {"cold", series_json(job.cold)},
                                {"warm", series_json(job.warm)},
                                {"reason", text_or_null(job.reason)}});
  }

  document["pipeline"] = {{"cold", pipeline_json(comparison.cold)},
                          {"warm", pipeline_json(comparison.warm)},
                          {"speedup", comparison.speedup()}};

  for (const auto& [name, value] : conditions) {
    document["conditions"][name] = value;
  }
  return dump_json(document);
}

}  // namespace assay
