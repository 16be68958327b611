#include "stores/cache/upkeep.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

namespace assay {
namespace {

/// Runs `change`, tidies up after it, and says what went.
Upkeep maintain(CacheStore& store, Duration grace, const std::function<void()>& change) {
  const tables::Totals before = store.totals();
  change();
  store.index().rebuild();

  const tables::Totals after = store.totals();
  return {.entries_removed = before.entries - std::min(before.entries, after.entries),
          .bytes_freed = before.bytes - std::min(before.bytes, after.bytes),
          .stray_files = store.sweep(grace),
          .index_damaged = store.index().take_damage()};
}

bool is_sound_log(const BlobStore& blobs, const StoredLog& log) {
  try {
    LogReader(blobs.locate(log)).verify();
    return true;
  } catch (const Error&) {
    return false;
  }
}

void remove_damaged_entries(CacheStore& store) {
  std::unordered_map<Digest, bool> verdicts;
  const auto is_sound = [&](const Blob& blob) {
    const auto [verdict, is_new] = verdicts.try_emplace(blob.id);
    if (is_new) {
      verdict->second = store.blobs().verify(blob);
    }
    return verdict->second;
  };

  for (const EntryHead& head : store.heads()) {
    const auto entry = store.entry(head.id);
    if (entry && !(std::ranges::all_of(entry->blobs, is_sound) && is_sound_log(store.blobs(), entry->log))) {
      store.remove(head);
    }
  }
}

void remove_damaged_logs(CacheStore& store) {
  std::vector<std::pair<std::string, StoredLog>> logs;
  store.index().read([&](const Transaction& transaction) {
    logs.clear();
    transaction.scan(tables::latest, [&](std::string_view key, std::string_view value) {
      if (StoredLog log = decode<tables::Latest>(value).run.log; log.blob) {
        logs.emplace_back(key, std::move(log));
      }
    });
  });

  for (const auto& named : logs) {
    if (!is_sound_log(store.blobs(), named.second)) {
      store.update([&](Ledger& ledger, Transaction& /*transaction*/) { ledger.remove_latest(named.first); });
    }
  }
}

/// Long enough for a run to index a blob that it has just written.
constexpr Duration upkeep_grace = std::chrono::minutes(1);

}  // namespace

Upkeep prune_store(CacheStore& store, std::optional<Duration> unused_for) {
  const auto evict = [&](Ledger& ledger, Transaction& transaction) {
    std::set<std::string> jobs;
    for (const EntryHead& head : read_heads(transaction)) {
      jobs.insert(head.job);
      if (unused_for && timestamp_now() - head.last_hit_at.value_or(head.created_at) >= *unused_for) {
        ledger.remove(head);
      }
    }

    for (const std::string& job : jobs) {
      ledger.limit_job(job, store.limits().max_entries);
    }
  };
  return maintain(store, upkeep_grace, [&] { store.update(evict); });
}

Upkeep clear_store(CacheStore& store) {
  const auto erase_everything = [](Ledger& ledger, Transaction& transaction) {
    transaction.erase_all("");
    ledger.totals() = {.swept_at = timestamp_now()};
  };

  Upkeep upkeep = maintain(store, Duration(), [&] { store.update(erase_everything); });
  upkeep.stray_files = 0;  // They were no strays until just now.
  return upkeep;
}

Upkeep check_store(CacheStore& store) {
  return maintain(store, upkeep_grace, [&] {
    store.index().rebuild();
    remove_damaged_entries(store);
    remove_damaged_logs(store);
  });
}

}  // namespace assay
