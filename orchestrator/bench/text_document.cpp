// The report of `assay bench`, with bars.
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "orchestrator/bench/documents.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

constexpr int bench_bar_width = 24;

std::string fine_duration(Duration duration) {
  const std::chrono::duration<double, std::milli> milliseconds = duration;
  return milliseconds.count() < 9.95 ? fmt::format("{:.1f}ms", milliseconds.count()) : format_duration(duration);
}

std::string bench_bar(Duration duration, Duration full) {
  const auto filled = (duration * bench_bar_width + full / 2) / std::max(full, Duration(1));
  const std::string bar = filled == 0 ? "▏" : fmt::format("{:█<{}}", "", filled);
  return bar + std::string(bench_bar_width - std::max<std::size_t>(filled, 1), ' ');
}

std::string hit_evidence(const Series& series) {
  std::vector<std::string> parts;
  if (series.executed > 0) {
    parts.push_back(fmt::format("{} executed", series.executed));
  }
  if (series.restored > 0) {
    parts.push_back(fmt::format("{} {}", series.restored, restored_label));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string series_line(Warmth warmth, const Series& series, Duration full) {
  const std::string range =
      fmt::format("({} to {})", fine_duration(series.shortest()), fine_duration(series.longest()));
  return fmt::format("  {} {} {:>6} {:<16}  {}\n", name_of(warmth), bench_bar(series.median(), full),
                     fine_duration(series.median()), range, hit_evidence(series));
}

/// All jobs share one scale.
std::string job_sections(const std::vector<JobComparison>& jobs) {
  Duration full{};
  for (const JobComparison& job : jobs) {
    full = std::max({full, job.cold.median(), job.warm.median()});
  }

  std::string text;
  for (const JobComparison& job : jobs) {
    text += printable(job.name) + '\n';
    text += series_line(Warmth::cold, job.cold, full) + series_line(Warmth::warm, job.warm, full);
    text += job.reason.empty() ? "" : fmt::format("  not restored: {}\n", printable(job.reason));
  }
  return text;
}

std::string pipeline_lines(Warmth warmth, const PipelineSeries& series, Duration full) {
  const std::string path = printable(fmt::format("{}", fmt::join(series.critical_path, " > ")));
  std::string text = series_line(warmth, series, full);

  text += fmt::format("       critical path: {} ({})\n", path, fine_duration(series.critical_duration));
  if (!series.downloads.empty()) {
    const std::set<std::string> states(series.downloads.begin(), series.downloads.end());
    text += fmt::format("       downloads: {}\n", fmt::join(states, ", "));
  }
  return text;
}

std::string bench_conclusion(const Comparison& comparison) {
  if (comparison.warm.restored == 0 && comparison.warm.downloads.empty()) {
    return "No job was restored, so any difference is not the cache's doing.";
  }
  if (comparison.warm.longest() >= comparison.cold.shortest()) {
    return "Cold and warm times overlap, so these runs show no clear gain.";
  }
  return fmt::format("A warm run is {:.1f} times as fast, and saves {}.", comparison.speedup(),
                     fine_duration(comparison.cold.median() - comparison.warm.median()));
}

}  // namespace

std::string bench_text(const Comparison& comparison, const BenchConditions& conditions) {
  const Duration full = std::max(comparison.cold.median(), comparison.warm.median());

  std::string text = fmt::format("Median (shortest to longest) of {}. Counts are over all rounds.\n\n",
                                 counted(comparison.cold.samples.size(), "round"));
  text += job_sections(comparison.jobs);

  text += "\nThe whole pipeline\n";
  text += pipeline_lines(Warmth::cold, comparison.cold, full) + pipeline_lines(Warmth::warm, comparison.warm, full);
  text += fmt::format("\n{}\n\nCompare only with reports that have the same:\n", bench_conclusion(comparison));

  for (const auto& [name, value] : conditions) {
    text += fmt::format("  {:<12} {}\n", name, printable(value));
  }
  return text;
}

}  // namespace assay
