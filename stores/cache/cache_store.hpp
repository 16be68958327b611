// The results of `assay run`: an index and its blobs, in a folder that many runs may use at once. Safe on any thread.
//
// Entries are committed at once, since another run may be waiting for them. Hits, counters and memos are held back and
// ride along with the next commit, so a warm run writes once.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "stores/cache/blob_store.hpp"
#include "stores/cache/ledger.hpp"

namespace assay {

/// Names an entry among those that a run used.
struct EntryName {
  std::string job;
  Digest id;

  static auto fields(auto& self, auto visit) { return visit(self.job, self.id); }
};

class CacheStore {
 public:
  /// Throws `Error` if the folder cannot be used. A read-only store creates nothing and drops what it is told.
  CacheStore(const std::string& folder, CacheLimits limits, StoreAccess access);

  /// Where this version keeps its files. Other versions have other folders beside it, which are left alone.
  static std::string versioned(const std::string& folder);

  [[nodiscard]] const std::string& folder() const { return folder_; }

  [[nodiscard]] const BlobStore& blobs() const { return blobs_; }

  [[nodiscard]] const CacheLimits& limits() const { return limits_; }

  /// Most recently used first. Without a job, those of all jobs.
  std::vector<EntryHead> heads(std::optional<std::string_view> job = std::nullopt);
  std::optional<Entry> entry(const Digest& id);
  std::optional<std::string> encoded_section(const Digest& id);
  std::optional<LatestRun> latest(const std::string& root, const std::string& job);
  std::vector<EntryName> used_by_latest_run(const std::string& root);
  tables::Totals totals();

  /// A memo only saves work: any may be forgotten at any time.
  template <typename T>
  std::optional<T> memo(std::string_view name) {
    const auto bytes = encoded_memo(name);
    return bytes ? std::optional(decode<T>(*bytes)) : std::nullopt;
  }

  void note_memo(std::string_view name, std::string encoded);
  void note_hit(const EntryHead& head, Duration saved);
  void note_counters(const Counters& counters);
  void note_latest(const std::string& root, const std::string& job, LatestRun run);
  void note_used(const std::string& root, const std::vector<EntryName>& entries);

  /// Commits them, and evicts whatever no longer fits. Gives their heads.
  std::vector<EntryHead> add(const std::vector<NewEntry>& entries);
  void remove(const EntryHead& head);

  /// Commits what was held back.
  void flush();

  /// Commits `change`, with all that was held back, and then deletes the blobs that it freed.
  void update(const std::function<void(Ledger&, Transaction&)>& change);

  /// Removes blob files that no record holds. Returns how many.
  std::size_t sweep(Duration grace);

  Index& index() { return index_; }

 private:
  struct HeldBack {
    std::map<std::string, std::string> memos;
    std::size_t bytes = 0;
    std::vector<std::pair<EntryHead, Timestamp>> hits;
    std::vector<std::pair<std::string, LatestRun>> latest;
    Counters counters;
    bool any = false;
  };

  std::optional<std::string> get(const std::string& key);
  std::optional<std::string> encoded_memo(std::string_view name);
  void hold_back(std::size_t bytes, const std::function<void(HeldBack&)>& note);
  void enter(const HeldBack& held, Ledger& ledger) const;

  std::string folder_;
  CacheLimits limits_;
  StoreAccess access_;
  BlobStore blobs_;
  Index index_;

  std::mutex mutex_;
  HeldBack held_back_;
};

}  // namespace assay
