// The cache policy of `assay run`: a job is restored if everything that it declared or was seen to use is the same.
//
// A fault in the cache is never a pass and never a failure. The job runs, and the user is told why.
#pragma once

#include <memory>

#include "cache/options.hpp"
#include "cache/result_cache.hpp"

namespace assay {

class CacheStore;

class ContentCache : public ResultCache {
 public:
  /// If the folder cannot be used, there is a warning and a private, cold store. The arguments outlive this.
  ContentCache(const Workspace& workspace, const Plan& plan, CacheOptions options, const Environment& caller);
  ~ContentCache() override;

  std::optional<Duration> estimate(JobIndex job) override;
  bool may_restore(JobIndex job) override;
  bool claim(JobIndex job) override;
  void release(JobIndex job) override;
  Lookup look_up(JobIndex job) override;
  bool prepare(JobIndex job) override;
  void needs_tracing(JobIndex job, const std::string& gap) override;
  std::string new_log_path() override;
  CacheReport record(JobIndex job, Execution execution) override;
  std::vector<Notice> take_notices() override;
  void finish(RunReport& report) override;

  struct Explanation {
    CacheReport report;
    std::vector<std::string> differences;  ///< All of them, from the nearest entry.
  };

  /// A thorough look-up, for a dry run. The job's needs have been looked up before.
  Explanation explain(JobIndex job);

  CacheStore& store();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace assay
