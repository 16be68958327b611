// What the jobs of one run read and write, side by side: who is missing a `needs`, and who wrote over whom.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "cache/footprint/makers.hpp"
#include "cache/rules/evidence.hpp"

namespace assay {

class JobConflicts {
 public:
  JobConflicts(const Workspace& workspace, const Plan& plan, Makers& makers);

  void note_start(JobIndex job);
  void note_end(JobIndex job, const Evidence& evidence);
  void note_reads(JobIndex job, const std::vector<std::string>& paths);

  /// For observed outputs. Declared ones are known from the configuration.
  void note_restore(JobIndex job, const std::vector<Output>& outputs, bool wrote_any);

  /// The job among whose declared outputs this path from the root lies.
  const Job* declared_owner(std::string_view path);

  /// Why the job's result cannot be trusted, if a job beside it wrote the same file. This can become true late.
  std::optional<std::string> clash_of(JobIndex job);

  std::vector<std::string> missing_needs();

 private:
  struct Writer {
    JobIndex job = 0;
    std::string path;
    std::uint64_t ended_at = 0;
  };

  const Workspace& workspace_;
  const Plan& plan_;
  Makers& makers_;

  std::once_flag owners_known_;
  std::multimap<std::string, const Job*, std::less<>> owners_;  ///< By the start of each glob of declared outputs.

  std::mutex mutex_;
  std::uint64_t clock_ = 0;
  std::vector<std::uint64_t> started_at_;
  std::unordered_map<std::uint64_t, Writer> writers_;  ///< By a hash of the path, as are the reads.
  std::map<JobIndex, std::vector<std::uint64_t>> reads_;
  std::map<std::pair<JobIndex, std::string>, std::string> borrowed_;  ///< Reader and writer, and one path between them.
  std::map<JobIndex, std::string> clashes_;
};

}  // namespace assay
