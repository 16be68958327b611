// A service that a cached job uses. What the service read counts for that job as well.
#pragma once

#include "cache/job_scope.hpp"
#include "cache/record/recording.hpp"
#include "cache/uncached_job.hpp"

namespace assay {

class ObservedService : public UncachedJob {
 public:
  ObservedService(CacheContext& context, JobIndex index)
      : UncachedJob(context, index), scope_(context, index, rules_) {}

  Preparation prepare() override;

  /// Once the service has ended. Throws `Refused` if the user's result cannot stand on it.
  void add_to(PendingResult& result, const JobScope& user) const;

  [[nodiscard]] bool listened_at(const std::string& address) const;

  /// With processes outside itself.
  [[nodiscard]] const std::vector<std::string>& connections() const { return connections_; }

 private:
  Recorded judge(Execution& execution, const std::optional<StoredLog>& log) override;
  void find_inputs_in(std::vector<Access> accesses);

  CacheRules rules_{.network = true};
  JobScope scope_;

  std::optional<Refused> refusal_ = Refused(Refusal::unobserved, "it was not observed");
  Inputs inputs_;
  std::set<std::string> written_;
  NameHashes names_;
  bool contains_root_ = false;
  std::vector<std::string> listening_;
  std::vector<std::string> connections_;
  std::vector<std::string> unanswered_;
};

}  // namespace assay
