// A job that always runs. Its latest log and its duration are kept, as they are for every job.
#pragma once

#include "cache/context.hpp"
#include "cache/result_cache.hpp"

namespace assay {

class UncachedJob : public JobCache {
 public:
  UncachedJob(CacheContext& context, JobIndex index) : context_(context), index_(index) {}

  std::optional<Duration> estimate() override;

  bool may_restore() override { return false; }

  Lookup look_up() override { return {}; }

  Preparation prepare() override;
  Recorded record(Execution execution) final;

 protected:
  [[nodiscard]] CacheContext& context() const { return context_; }

  [[nodiscard]] const Job& job() const { return context_.plan.jobs[index_]; }

  /// What more there is to learn from an attempt.
  virtual Recorded judge(Execution& execution, const std::optional<StoredLog>& log);

  /// Why an earlier attempt could not be observed without harm, if so. `--force` tries again.
  [[nodiscard]] std::optional<std::string> tracing_gap() const;

  /// Remembers a gap. Says why the job must run again, if observation may have made it fail.
  std::optional<std::string> note_tracing(const Execution& execution);

 private:
  CacheContext& context_;
  JobIndex index_;
  std::optional<std::string> new_gap_;
};

}  // namespace assay
