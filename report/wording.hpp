// The words in which every report tells how a job or a run went. All of them are `printable`.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "jobs/outcome.hpp"
#include "jobs/plan.hpp"

namespace assay {

/// Groups are not counted. `passed` is for jobs that really ran.
struct RunTotals {
  std::size_t jobs = 0;
  std::size_t passed = 0;
  std::size_t restored = 0;
  std::size_t failed = 0;
  std::size_t skipped = 0;
  std::size_t cancelled = 0;
  std::size_t not_selected = 0;
  std::size_t flaky = 0;
  Duration saved{};
};

RunTotals totals_of(const Plan& plan, const RunReport& report);

/// The jobs that have a command.
std::vector<JobIndex> reported_jobs(const Plan& plan);

/// "passed in 812ms", "restored from cache, saved 3.2s", "failed with exit code 1 after 2.0s".
std::string describe_result(const JobResult& result);

/// "src/a.ts:3:9: error: Type mismatch [TS2322]".
std::string describe_problem(const Problem& problem);

/// Why a job that can be cached ran, or was not stored. Empty if there is nothing to say.
std::string describe_cache(const CacheReport& cache);

/// "Passed", "Failed", "Cancelled", "Nothing to run" or "Dry run".
std::string_view verdict_of(const Plan& plan, const RunReport& report);

/// "5 jobs in 3.2s: 1 failed, 2 ran, 2 restored from cache (saved 41.0s)".
std::string describe_run(const Plan& plan, const RunReport& report);

/// "a, b, c and 197 more".
std::string list_of_jobs(const Plan& plan, const std::vector<JobIndex>& jobs);

/// What a terminal would leave on show of one line of a job's output, without its colours.
std::string visible_line(std::string_view line);

}  // namespace assay
