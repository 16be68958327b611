// One cached job's dealings with the cache, from its look-up to its record.
#pragma once

#include "cache/look_up/search.hpp"
#include "cache/record/recording.hpp"

namespace assay {

class CachedJob {
 public:
  CachedJob(CacheContext& context, JobIndex index, const CacheRules& rules) : subject_(context, index, rules) {}

  /// A fault of the store is thrown. The job can then still be prepared and recorded.
  Lookup look_up(Effort effort);

  /// Says whether to observe.
  bool prepare();
  void needs_tracing(const std::string& gap);

  CacheReport record(const Execution& execution, const std::optional<StoredLog>& log);

  /// Takes the entry out again if it has since turned out that another job wrote the same file. Gives the new report.
  std::optional<CacheReport> retract_if_spoiled();

  /// Frees what only a job that is about to execute needs.
  void rest() { outset_.reset(); }

  [[nodiscard]] const Differences& differences() const { return differences_; }

  [[nodiscard]] const std::vector<std::string>& unmatched_inputs() const { return unmatched_inputs_; }

  /// The entry that it was restored from or stored as.
  [[nodiscard]] const std::optional<EntryHead>& head() const { return head_; }

 private:
  Lookup search(Effort effort);
  Lookup accept(Found found);
  void store(const Execution& execution, const std::optional<StoredLog>& log, Trace* trace);
  void refuse_untrusted(const Execution& execution) const;
  void note_product(const Entry* entry);
  [[nodiscard]] std::string tracing_memo_name() const;

  Subject subject_;
  std::optional<Outset> outset_;
  std::optional<CacheReport> refusal_;  ///< Known before the record.
  Differences differences_;
  std::vector<std::string> unmatched_inputs_;
  std::optional<EntryHead> head_;
  bool is_stored_ = false;
};

}  // namespace assay
