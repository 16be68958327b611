#include "stores/cache/cache_store.hpp"

#include <sys/stat.h>
#include <sys/xattr.h>

#include <algorithm>
#include <unordered_set>

#include "support/diagnostics.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"

namespace assay {
namespace {

constexpr std::size_t most_held_back = 1 << 20;
constexpr Duration sweep_interval = std::chrono::hours(1);

/// Another run may have written a blob that it has yet to index.
constexpr Duration blob_grace = std::chrono::minutes(10);

/// By the set-group-ID bit, a default ACL, or write permission for all that is not that of a temporary folder.
bool is_set_up_for_sharing(const std::string& folder) {
  const unsigned mode = status_of(folder + "/.").mode;
  return (mode & S_ISGID) != 0 || (mode & (S_IWOTH | S_ISVTX)) == S_IWOTH ||
         ::getxattr(folder.c_str(), "system.posix_acl_default", nullptr, 0) > 0;
}

/// Logs and outputs may hold what their files in the workspace keep from other users. Only its owner can do this.
void keep_private(const std::string& folder, const std::string& versioned) {
  if ((status_of(versioned).mode & (S_IRWXG | S_IRWXO)) != 0 && !is_set_up_for_sharing(folder)) {
    ::chmod(versioned.c_str(), S_IRWXU);
  }
}

/// The `.gitignore` stands in our own folder, since the one above may be any folder of the user's.
std::string prepare_folder(const std::string& folder, StoreAccess access) {
  const std::string versioned = CacheStore::versioned(folder);
  const std::string ignore_file = join_path(versioned, ".gitignore");
  constexpr std::string_view ignore_all = "*\n";

  if (access == StoreAccess::writable && status_of(ignore_file).size != ignore_all.size()) {
    make_folders(versioned);
    write_file(ignore_file, ignore_all);
  }
  if (access == StoreAccess::writable) {
    keep_private(folder, versioned);
  }
  return versioned;
}

void repair_index(Transaction& transaction) {
  Ledger ledger(transaction);
  ledger.recount();
  ledger.close();
}

std::string memo_key(std::string_view name) {
  return tables::key(tables::memos, tables::short_name(name));
}

}  // namespace

CacheStore::CacheStore(const std::string& folder, CacheLimits limits, StoreAccess access)
    : folder_(prepare_folder(folder, access)),
      limits_(limits),
      access_(access),
      blobs_(join_path(folder_, "blobs")),
      index_(folder_, access, repair_index) {}

std::string CacheStore::versioned(const std::string& folder) {
  return join_path(folder, "assay-1");
}

std::optional<std::string> CacheStore::get(const std::string& key) {
  std::optional<std::string> value;
  index_.read([&](const Transaction& transaction) { value = transaction.get(key); });
  return value;
}

std::vector<EntryHead> CacheStore::heads(std::optional<std::string_view> job) {
  std::vector<EntryHead> found;
  index_.read([&](const Transaction& transaction) { found = read_heads(transaction, job); });
  return found;
}

std::optional<Entry> CacheStore::entry(const Digest& id) {
  const auto bytes = get(tables::key(tables::entries, id.view()));
  return bytes ? std::optional(decode<Entry>(*bytes)) : std::nullopt;
}

std::optional<std::string> CacheStore::encoded_section(const Digest& id) {
  return get(tables::key(tables::sections, id.view()));
}

std::optional<LatestRun> CacheStore::latest(const std::string& root, const std::string& job) {
  const auto bytes = get(tables::latest_key(job, root));
  return bytes ? std::optional(decode<tables::Latest>(*bytes).run) : std::nullopt;
}

std::vector<EntryName> CacheStore::used_by_latest_run(const std::string& root) {
  const auto bytes = get(tables::key(tables::used, tables::short_name(root)));
  return bytes ? decode<std::vector<EntryName>>(*bytes) : std::vector<EntryName>();
}

tables::Totals CacheStore::totals() {
  tables::Totals found;
  index_.read([&](const Transaction& transaction) { found = read_totals(transaction); });
  return found;
}

std::optional<std::string> CacheStore::encoded_memo(std::string_view name) {
  const std::string key = memo_key(name);
  {
    const std::scoped_lock lock(mutex_);
    if (const auto held = held_back_.memos.find(key); held != held_back_.memos.end()) {
      return held->second;
    }
  }

  try {
    return get(key);
  } catch (const Error& error) {
    diagnose("{}", error.what());
    return std::nullopt;
  }
}

void CacheStore::hold_back(std::size_t bytes, const std::function<void(HeldBack&)>& note) {
  if (access_ == StoreAccess::read_only) {
    return;
  }

  std::unique_lock lock(mutex_);
  note(held_back_);
  held_back_.any = true;
  held_back_.bytes += bytes;
  if (held_back_.bytes < most_held_back) {
    return;
  }

  lock.unlock();
  try {
    flush();
  } catch (const Error& error) {
    diagnose("{}", error.what());  // The run's last flush tells the user, if the fault lasts.
  }
}

void CacheStore::note_memo(std::string_view name, std::string encoded) {
  hold_back(encoded.size(), [&](HeldBack& held) { held.memos[memo_key(name)] = std::move(encoded); });
}

void CacheStore::note_hit(const EntryHead& head, Duration saved) {
  hold_back(0, [&](HeldBack& held) {
    held.hits.emplace_back(head, timestamp_now());
    held.counters.add({.hits = 1, .saved = saved});
  });
}

void CacheStore::note_counters(const Counters& counters) {
  hold_back(0, [&](HeldBack& held) { held.counters.add(counters); });
}

void CacheStore::note_latest(const std::string& root, const std::string& job, LatestRun run) {
  hold_back(run.log.frames.size(),
            [&](HeldBack& held) { held.latest.emplace_back(tables::latest_key(job, root), std::move(run)); });
}

void CacheStore::note_used(const std::string& root, const std::vector<EntryName>& entries) {
  hold_back(0,
            [&](HeldBack& held) { held.memos[tables::key(tables::used, tables::short_name(root))] = encode(entries); });
}

void CacheStore::enter(const HeldBack& held, Ledger& ledger) const {
  // Memos of old checkouts and versions pile up. All go at once, as the live ones are soon made again.
  if (ledger.totals().memo_bytes > std::max<std::uint64_t>(limits_.max_size / 8, 1 << 20)) {
    ledger.drop_memos();
  }

  for (const auto& [key, value] : held.memos) {
    ledger.set_memo(key, value);
  }
  for (const auto& [head, at] : held.hits) {
    ledger.note_hit(head, at);
  }
  for (const auto& [key, run] : held.latest) {
    ledger.set_latest(key, run);
  }
  ledger.totals().counters.add(held.counters);
}

void CacheStore::update(const std::function<void(Ledger&, Transaction&)>& change) {
  std::optional<HeldBack> held;
  std::vector<Digest> freed;
  bool sweep_is_due = false;

  index_.write([&](Transaction& transaction) {
    if (!held) {
      const std::scoped_lock lock(mutex_);
      held = std::exchange(held_back_, {});
    }

    Ledger ledger(transaction);
    enter(*held, ledger);
    change(ledger, transaction);
    ledger.limit_size(limits_.max_size);

    sweep_is_due = std::chrono::abs(timestamp_now() - ledger.totals().swept_at) > sweep_interval;
    if (sweep_is_due) {
      ledger.totals().swept_at = timestamp_now();
    }
    freed = ledger.close();
  });

  for (const Digest& id : freed) {
    blobs_.remove(id);
  }
  if (sweep_is_due) {
    sweep(blob_grace);
  }
}

std::vector<EntryHead> CacheStore::add(const std::vector<NewEntry>& entries) {
  std::vector<EntryHead> added;
  update([&](Ledger& ledger, Transaction& /*transaction*/) {
    added.clear();
    for (const NewEntry& fresh : entries) {
      added.push_back(ledger.add(fresh));
      ledger.limit_job(fresh.entry.job, limits_.max_entries);
    }
  });
  return added;
}

void CacheStore::remove(const EntryHead& head) {
  if (access_ == StoreAccess::writable) {
    update([&](Ledger& ledger, Transaction& /*transaction*/) { ledger.remove(head); });
  }
}

void CacheStore::flush() {
  std::unique_lock lock(mutex_);
  if (held_back_.any) {
    lock.unlock();
    update([](Ledger& /*ledger*/, Transaction& /*transaction*/) {});
  }
}

std::size_t CacheStore::sweep(Duration grace) {
  const std::string prefix = tables::key(tables::holds, "b");
  std::unordered_set<Digest> held;
  index_.read([&](const Transaction& transaction) {
    transaction.scan(prefix, [&](std::string_view key, std::string_view) {
      held.insert(decode<Digest>(key.substr(prefix.size())));
    });
  });

  return blobs_.sweep([&](const Digest& id) { return held.contains(id); }, grace);
}

}  // namespace assay
