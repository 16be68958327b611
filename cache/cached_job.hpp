// One cached job's dealings with the cache, from its look-up to its record.
#pragma once

#include "cache/look_up/search.hpp"
#include "cache/observed_service.hpp"

namespace assay {

class CachedJob : public UncachedJob {
 public:
  /// `services` is empty unless the job is observed.
  CachedJob(CacheContext& context, JobIndex index, const CacheRules& rules,
            std::vector<const ObservedService*> services)
      : UncachedJob(context, index), scope_(context, index, rules), services_(std::move(services)) {}

  bool may_restore() override;
  std::optional<OtherRun> claim() override;
  void release() override;

  Lookup look_up() override { return look_up(Effort::first_differences); }

  Lookup look_up(Effort effort);
  std::optional<CacheReport> restore() override;
  Preparation prepare() override;

  /// After the last job of the run: only then have its services ended, and has a job beside it shown that it wrote the
  /// same file. Gives the new report, if there is one.
  std::optional<CacheReport> settle();

  [[nodiscard]] const Differences& differences() const { return differences_; }

  /// Why the job's last pass was not stored, if it was not.
  [[nodiscard]] std::string last_refusal() const;

  /// The entry that it was restored from or stored as.
  [[nodiscard]] const std::optional<EntryHead>& head() const { return head_; }

 private:
  Lookup search(Effort effort);
  void survey_footprint();
  void put_in_place(Found& found);
  void learn_names();

  Recorded judge(Execution& execution, const std::optional<StoredLog>& log) override;
  std::optional<std::string> reason_to_pass_more(const Recording& recording);
  void store(Recording& recording, const Execution& execution, const std::optional<StoredLog>& log);
  void refuse_untrusted(const Execution& execution) const;
  void refuse_connections(const std::vector<std::string>& addresses) const;
  void commit(PendingResult& result, const std::function<void(const Digest&)>& before_adding);
  static void add_to_product(Encoder& product, const std::string& path, const FileState& state, OutputTraits traits);
  void save_footprint(Footprint footprint, bool is_known);

  JobScope scope_;
  std::vector<const ObservedService*> services_;

  std::optional<AttemptStart> start_;
  std::optional<Found> found_;
  std::optional<CacheReport> refusal_;  ///< Known before the record.
  std::vector<EntryHead> forced_past_;  ///< What would have been restored without `--force`.
  bool is_surveyed_ = false;
  bool lacked_variable_ = false;

  Differences differences_;
  std::optional<PendingResult> pending_;
  std::vector<std::string> connections_;
  std::optional<EntryHead> head_;
  bool is_stored_ = false;
};

}  // namespace assay
