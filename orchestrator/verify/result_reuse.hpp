// The scheduler's cache under `verify`.
//
// A check has one key: the whole identity, its definition and the running binary. Passes are held back until the run is
// known to be `ready`, since a pass on a tree that some check changed says nothing about the commit.
#pragma once

#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "cache/result_cache.hpp"
#include "orchestrator/verify/receipt.hpp"
#include "stores/verify/result_store.hpp"

namespace assay {

struct ReuseTerms {
  std::string store;  ///< Its folder.
  std::string local_key;
  Digest scope;  ///< All that the keys of one run have in common.
  std::string run_id;
  Timestamp started_at{};
  bool force_rerun = false;
};

class ResultReuse : public ResultCache {
 public:
  /// Long logs go into `log_folder`. Without terms, every check runs and nothing is stored.
  ResultReuse(const Plan& plan, std::string log_folder, std::optional<ReuseTerms> terms);

  JobCache& of(JobIndex job) override { return checks_[job]; }

  std::string new_log_path() override;
  std::vector<Notice> take_notices() override;

  /// Stores the passes of a run that turned out `ready`, and says so in the report.
  void admit(RunReport& report);

  /// Where the job's result came from, if it did not run.
  [[nodiscard]] const std::optional<Reuse>& origin_of(JobIndex job) const { return origins_[job]; }

 private:
  class Check : public JobCache {
   public:
    Check(ResultReuse& reuse, JobIndex job) : reuse_(reuse), job_(job) {}

    Lookup look_up() override { return reuse_.look_up(job_); }

    Recorded record(Execution execution) override { return {reuse_.record(job_, std::move(execution))}; }

   private:
    ResultReuse& reuse_;
    JobIndex job_;
  };

  struct Pass {
    VerifiedResult result;
    Log log;
  };

  Lookup look_up(JobIndex job);
  CacheReport record(JobIndex job, Execution execution);
  [[nodiscard]] bool applies_to(JobIndex job) const;
  [[nodiscard]] Digest key_of(JobIndex job) const;
  void admit_pass(JobIndex job, Pass pass, CacheReport& report);

  /// A store that fails costs one warning, and never a check.
  bool with_store(const std::function<void(VerifiedResults&)>& work);
  void warn_once(const Error& error);

  const Plan* plan_;
  std::deque<Check> checks_;
  std::string log_folder_;
  bool enabled_;
  ReuseTerms terms_;
  std::optional<VerifiedResults> store_;
  std::vector<std::optional<Reuse>> origins_;
  std::vector<std::optional<Pass>> passes_;

  std::mutex mutex_;  ///< For the two below.
  std::vector<Notice> notices_;
  bool warned_ = false;
};

}  // namespace assay
