// What the jobs of one run read and write, side by side: who is missing a `needs`, and who wrote over whom.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "jobs/plan.hpp"
#include "jobs/workspace.hpp"
#include "stores/cache/entry.hpp"

namespace assay {

/// Paths from the root.
struct Footprint {
  std::vector<std::string> reads;
  std::vector<std::string> written_files;
  std::vector<std::string> made_folders;
};

class Neighbours {
 public:
  Neighbours(const Workspace& workspace, const Plan& plan);

  void note_start(JobIndex job);
  void note_end(JobIndex job, const Footprint& footprint);
  void note_reads(JobIndex job, const std::vector<std::string>& paths);

  /// For observed outputs. Declared ones are known from the configuration.
  void note_restore(JobIndex job, const std::vector<Output>& outputs, bool wrote_any);

  /// Whether the path is the work of another job, rather than something that `job` may have left earlier.
  bool is_produced_by_another(JobIndex job, const std::string& path);

  /// Why the job's result cannot be trusted, if a job beside it wrote the same file. This can become true late.
  std::optional<std::string> clash_of(JobIndex job);

  std::vector<std::string> missing_needs();

 private:
  struct Writer {
    JobIndex job = 0;
    std::string path;
    std::uint64_t ended_at = 0;
  };

  const Job* declared_owner(std::string_view path);
  [[nodiscard]] bool needs(JobIndex job, const std::string& other) const;

  const Workspace& workspace_;
  const Plan& plan_;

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
