// The cache policy of `assay run`: a job is restored if everything that it declared or was seen to use is the same.
//
// A fault in the cache is never a pass and never a failure. The job runs, and the user is told why.
#pragma once

#include <memory>

#include "cache/options.hpp"
#include "cache/result_cache.hpp"
#include "cache/rules/differences.hpp"

namespace assay {

class CacheStore;

class ContentCache : public ResultCache {
 public:
  /// If the folder cannot be used, there is a warning and a private, cold store. The arguments outlive this.
  ContentCache(const Workspace& workspace, const Plan& plan, CacheOptions options, const Environment& caller);
  ~ContentCache() override;

  JobCache& of(JobIndex job) override;
  std::string new_log_path() override;
  std::vector<Notice> take_notices() override;
  void cancel() override;
  void finish(RunReport& report) override;

  struct Explanation {
    CacheReport report;
    std::vector<std::string> differences;  ///< All of them, from the nearest entry.
    std::string last_refusal;              ///< Why its last pass was not stored, if it was not.
  };

  /// For a dry run. The job's needs have been explained before.
  Explanation explain(JobIndex index, Effort effort);

  CacheStore& store();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace assay
