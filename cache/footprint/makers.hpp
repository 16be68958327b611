// Which job made which path of the workspace, by the footprints of all its jobs. Safe on any thread.
#pragma once

#include <mutex>
#include <unordered_map>

#include "cache/footprint/footprint.hpp"
#include "jobs/plan.hpp"
#include "jobs/workspace.hpp"

namespace assay {

class Makers {
 public:
  Makers(const Workspace& workspace, const Plan& plan, CacheStore& store);

  /// The job is about to change files, by running or by a restore.
  void note_start(JobIndex job);

  /// Its footprint has been remembered as well.
  void note_end(JobIndex job, const std::vector<MadeFile>& files = {});

  /// Whether `job` needs the other, directly or not, or is it.
  bool needs(JobIndex job, const std::string& other);

  /// Whether it is the own file of a job that `job` does not need, and of none that it does.
  bool is_siblings(JobIndex job, std::string_view path);

  /// With a state, whether another job left just that there.
  bool is_made_by_another(JobIndex job, std::string_view path, const std::optional<FileState>& state = {});

  /// What was born after this time may be the work of a sibling that is still at it. Absent if none has started.
  std::optional<std::int64_t> siblings_active_since(JobIndex job);

 private:
  struct Made {
    const std::string* job = nullptr;
    std::uint64_t state = 0;
    bool is_own = false;
  };

  void load();
  void add(const std::string& job, const std::vector<MadeFile>& files);
  const std::unordered_map<std::string_view, JobIndex>& needs_of(JobIndex job);

  const Workspace& workspace_;
  const Plan& plan_;
  CacheStore& store_;
  std::int64_t run_started_ns_;

  std::mutex mutex_;
  bool is_loaded_ = false;
  std::unordered_multimap<std::uint64_t, Made> made_;  ///< By a hash of the path.
  std::unordered_map<JobIndex, std::unordered_map<std::string_view, JobIndex>> needs_;
  std::vector<JobIndex> started_;
  std::vector<std::int64_t> ended_ns_;
};

}  // namespace assay
