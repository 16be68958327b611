#include "stores/verify/result_store.hpp"

#include <algorithm>

#include "stores/verify/places.hpp"
#include "support/file_status.hpp"
#include "support/paths.hpp"

namespace assay {
namespace {

/// Names the format. Entries of another are left alone.
constexpr std::string_view verified_table = "1";

// The size limit is on the folder, so it has to leave room for LMDB's own pages and for rounding to pages.
constexpr std::size_t verified_entry_overhead = 4096;
constexpr std::size_t verified_results_budget = verified_results_size_limit - (std::size_t{256} << 10);

std::string verified_index_key(const Digest& key) {
  return std::string(verified_table).append(key.view());
}

std::string checked_private(const std::string& folder) {
  require_private_folder(folder);
  return folder;
}

std::uint64_t bytes_in_folder(const std::string& folder) {
  std::uint64_t bytes = 0;
  for (const FolderEntry& entry : list_folder(folder)) {
    bytes += status_of(join_path(folder, entry.name)).size;
  }
  return bytes;
}

struct VerifiedEntry {
  std::optional<Timestamp> completed_at;  ///< Absent if it is of no use.
  std::size_t size = 0;
  std::string index_key;
};

std::size_t erase_surplus(Transaction& transaction, std::vector<VerifiedEntry> entries) {
  std::ranges::sort(entries, std::greater(), &VerifiedEntry::completed_at);
  std::size_t kept = 0;
  std::size_t bytes = 0;

  for (const VerifiedEntry& entry : entries) {
    if (entry.completed_at && kept < verified_results_count_limit && bytes + entry.size <= verified_results_budget) {
      ++kept;
      bytes += entry.size;
    } else {
      transaction.erase(entry.index_key);
    }
  }
  return entries.size() - kept;
}

}  // namespace

VerifiedResults::VerifiedResults(const std::string& folder, std::string local_key)
    : folder_(checked_private(folder)), local_key_(std::move(local_key)), index_(folder_) {}

std::optional<VerifiedResult> VerifiedResults::find(const Digest& key, Timestamp now) {
  const std::string index_key = verified_index_key(key);
  std::optional<VerifiedResult> found;

  index_.read(
      [&](const Transaction& transaction) { found = open(index_key, transaction.get(index_key).value_or("")); });
  return found && found->is_valid_at(now) ? std::move(found) : std::nullopt;
}

bool VerifiedResults::put(const Digest& key, const VerifiedResult& result) {
  const std::string index_key = verified_index_key(key);
  std::string entry = encode(result);
  entry.insert(0, signature(index_key, entry).view());
  if (entry.size() + verified_entry_overhead > verified_results_budget) {
    return false;
  }

  index_.write([&](Transaction& transaction) { transaction.put(index_key, entry); });
  return true;
}

void VerifiedResults::forget(const Digest& key) {
  index_.write([&](Transaction& transaction) { transaction.erase(verified_index_key(key)); });
}

std::size_t VerifiedResults::trim(Timestamp now) {
  std::size_t removed = 0;
  index_.write([&](Transaction& transaction) {
    std::vector<VerifiedEntry> entries;
    transaction.scan(verified_table, [&](std::string_view index_key, std::string_view entry) {
      entries.push_back({.size = entry.size() + verified_entry_overhead, .index_key = std::string(index_key)});

      // Another run may have stored a result since our caller read the clock.
      const auto result = open(index_key, entry);
      if (result && (result->is_valid_at(now) || result->is_valid_at(now + std::chrono::minutes(1)))) {
        entries.back().completed_at = result->completed_at;
      }
    });
    removed = erase_surplus(transaction, std::move(entries));
  });

  if (bytes_in_folder(folder_) > verified_results_size_limit) {
    index_.rebuild();
  }
  return removed;
}

std::size_t VerifiedResults::clear() {
  std::size_t removed = 0;
  index_.write([&](Transaction& transaction) {
    removed = 0;
    transaction.scan(verified_table, [&](std::string_view, std::string_view) { ++removed; });
    transaction.erase_all(verified_table);
  });

  index_.rebuild();
  return removed;
}

bool VerifiedResults::mend() {
  index_.rebuild();
  return index_.take_damage();
}

Digest VerifiedResults::signature(std::string_view index_key, std::string_view body) const {
  return hmac_sha256(local_key_, encode(std::string_view("result"), index_key, sha256(body)));
}

std::optional<VerifiedResult> VerifiedResults::open(std::string_view index_key, std::string_view entry) const {
  const std::string_view claimed = entry.substr(0, sizeof(Digest));
  const std::string_view body = entry.substr(claimed.size());

  if (!same_secret(claimed, signature(index_key, body).view())) {
    return std::nullopt;
  }
  return decode<VerifiedResult>(body);
}

}  // namespace assay
