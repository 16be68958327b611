// Changes to the cache's index within one transaction, with the counts and sizes that go with them.
//
// Invariants: every head has its entry, every entry has its sections, a section or blob is held exactly as often as
// records refer to it, and the totals are the sums.
#pragma once

#include <string>
#include <vector>

#include "stores/cache/tables.hpp"
#include "stores/index.hpp"

namespace assay {

struct CacheLimits {
  std::uint64_t max_size = 0;
  std::size_t max_entries = 0;  ///< For each job.
};

/// An entry on its way in. Its blobs are in place.
struct NewEntry {
  Entry entry;
  std::vector<std::string> sections;  ///< Encoded. Any that the index has already may be left out.
};

class Ledger {
 public:
  explicit Ledger(Transaction& transaction);

  /// Replaces an entry of the same job, key and manifest.
  EntryHead add(const NewEntry& fresh);
  void remove(const EntryHead& head);
  void note_hit(const EntryHead& head, Timestamp at);

  void set_latest(const std::string& key, const LatestRun& run);
  void remove_latest(const std::string& key);
  void set_memo(const std::string& key, std::string_view value);
  void drop_memos();

  /// Evicts the job's least recently used entries, down to `most`.
  void limit_job(const std::string& job, std::size_t most);

  /// Evicts the least recently used entries and logs until all fits.
  void limit_size(std::uint64_t most);

  /// Drops records that lack a part, and counts all afresh.
  void recount();

  tables::Totals& totals() { return totals_; }

  /// Saves the totals. Returns the blobs to delete once the transaction has committed.
  std::vector<Digest> close();

 private:
  void account_for(const Entry& entry, std::size_t record_size);
  void account_for(const StoredLog& log, std::size_t record_size);
  void hold(const std::string& key, std::uint64_t size);
  bool let_go(const std::string& key);
  void let_go(const Blob& blob);

  Transaction& transaction_;
  tables::Totals totals_;
  std::vector<Digest> freed_;
};

/// Most recently used first. Without a job, those of all jobs.
std::vector<EntryHead> read_heads(const Transaction& transaction, std::optional<std::string_view> job = std::nullopt);

tables::Totals read_totals(const Transaction& transaction);

}  // namespace assay
