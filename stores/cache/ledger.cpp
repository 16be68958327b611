#include "stores/cache/ledger.hpp"

#include <algorithm>
#include <unordered_set>

namespace assay {
namespace {

std::uint64_t size_on_disk(const Blob& blob) {
  constexpr std::uint64_t block = 4096;
  return (blob.size + block - 1) / block * block;
}

std::string entry_key(const Digest& id) {
  return tables::key(tables::entries, id.view());
}

std::string section_key(const Digest& id) {
  return tables::key(tables::sections, id.view());
}

std::vector<std::string> keys_of(const Transaction& transaction, std::string_view table) {
  std::vector<std::string> keys;
  transaction.scan(table, [&](std::string_view key, std::string_view) { keys.emplace_back(key); });
  return keys;
}

}  // namespace

std::vector<EntryHead> read_heads(const Transaction& transaction, std::optional<std::string_view> job) {
  std::vector<EntryHead> heads;
  const std::string prefix = tables::key(tables::heads, job ? tables::short_name(*job) : "");
  transaction.scan(prefix,
                   [&](std::string_view, std::string_view value) { heads.push_back(decode<EntryHead>(value)); });

  std::ranges::sort(heads, std::greater(), &EntryHead::last_use);
  return heads;
}

tables::Totals read_totals(const Transaction& transaction) {
  return transaction.get_as<tables::Totals>(tables::totals).value_or(tables::Totals());
}

Ledger::Ledger(Transaction& transaction) : transaction_(transaction), totals_(read_totals(transaction)) {}

void Ledger::hold(const std::string& key, std::uint64_t size) {
  auto held = transaction_.get_as<tables::Hold>(key).value_or(tables::Hold{.size = size});
  if (held.count++ == 0) {
    totals_.bytes += size;
  }
  transaction_.put(key, encode(held));
}

/// Whether that was the last hold.
bool Ledger::let_go(const std::string& key) {
  auto held = transaction_.get_as<tables::Hold>(key).value_or(tables::Hold{.count = 1});
  if (--held.count > 0) {
    transaction_.put(key, encode(held));
    return false;
  }

  transaction_.erase(key);
  totals_.bytes -= held.size;
  return true;
}

void Ledger::let_go(const Blob& blob) {
  if (let_go(tables::blob_hold_key(blob.id))) {
    freed_.push_back(blob.id);
  }
}

void Ledger::account_for(const Entry& entry, std::size_t record_size) {
  for (const Digest& id : sections_of(entry)) {
    hold(tables::section_hold_key(id), transaction_.get(section_key(id)).value_or("").size());
  }
  for (const Blob& blob : blobs_of(entry)) {
    hold(tables::blob_hold_key(blob.id), size_on_disk(blob));
  }

  ++totals_.entries;
  totals_.bytes += record_size;
}

void Ledger::account_for(const StoredLog& log, std::size_t record_size) {
  if (log.blob) {
    hold(tables::blob_hold_key(log.blob->id), size_on_disk(*log.blob));
  }
  totals_.bytes += record_size;
}

EntryHead Ledger::add(const NewEntry& fresh) {
  const Entry& entry = fresh.entry;
  const std::string record = encode(entry);
  EntryHead head{.id = id_of(entry),
                 .key = key_of(entry.key),
                 .job = entry.job,
                 .created_at = timestamp_now(),
                 .last_use = ++totals_.uses,
                 .size = record.size()};
  for (const Blob& blob : blobs_of(entry)) {
    head.size += blob.size;
  }

  for (const std::string& section : fresh.sections) {
    if (const Digest id = sha256(section); !transaction_.get(tables::section_hold_key(id))) {
      transaction_.put(section_key(id), section);
    }
  }

  // The new holds come before the old entry goes, so that what the two share stays.
  account_for(entry, record.size());
  remove(head);

  transaction_.put(entry_key(head.id), record);
  transaction_.put(tables::head_key(head.job, head.id), encode(head));
  return head;
}

void Ledger::remove(const EntryHead& head) {
  const auto record = transaction_.get(entry_key(head.id));
  if (!record) {
    return;
  }

  const auto entry = decode<Entry>(*record);
  --totals_.entries;
  totals_.bytes -= record->size();
  transaction_.erase(entry_key(head.id));
  transaction_.erase(tables::head_key(head.job, head.id));

  for (const Digest& id : sections_of(entry)) {
    if (let_go(tables::section_hold_key(id))) {
      transaction_.erase(section_key(id));
    }
  }
  for (const Blob& blob : blobs_of(entry)) {
    let_go(blob);
  }
}

void Ledger::note_hit(const EntryHead& head, Timestamp at) {
  const std::string key = tables::head_key(head.job, head.id);
  if (auto stored = transaction_.get_as<EntryHead>(key)) {
    stored->last_hit_at = at;
    stored->last_use = ++totals_.uses;
    transaction_.put(key, encode(*stored));
  }
}

void Ledger::set_latest(const std::string& key, const LatestRun& run) {
  // Every warm run comes here for every job, nearly always with nothing new.
  const auto old_record = transaction_.get(key);
  if (old_record && old_record->substr(sizeof totals_.uses) == encode(run)) {
    return;
  }

  // Its entry may have been evicted since the hit, and the log's file with it.
  if (run.restored && run.log.blob && !transaction_.get(tables::blob_hold_key(run.log.blob->id))) {
    remove_latest(key);
    return;
  }

  const std::string record = encode(tables::Latest{++totals_.uses, run});
  account_for(run.log, record.size());
  remove_latest(key);
  transaction_.put(key, record);
}

void Ledger::remove_latest(const std::string& key) {
  const auto record = transaction_.get(key);
  if (!record) {
    return;
  }

  const auto latest = decode<tables::Latest>(*record);
  totals_.bytes -= record->size();
  transaction_.erase(key);
  if (latest.run.log.blob) {
    let_go(*latest.run.log.blob);
  }
}

void Ledger::set_memo(const std::string& key, std::string_view value) {
  if (const auto old_value = transaction_.get(key)) {
    totals_.memo_bytes -= key.size() + old_value->size();
  }
  totals_.memo_bytes += key.size() + value.size();
  transaction_.put(key, value);
}

void Ledger::drop_memos() {
  transaction_.erase_all(tables::memos);
  transaction_.erase_all(tables::used);
  totals_.memo_bytes = 0;
}

void Ledger::limit_job(const std::string& job, std::size_t most) {
  for (std::vector<EntryHead> heads = read_heads(transaction_, job); heads.size() > most; heads.pop_back()) {
    remove(heads.back());
  }
}

void Ledger::limit_size(std::uint64_t most) {
  if (totals_.bytes <= most) {
    return;
  }

  std::vector<std::pair<std::uint64_t, std::string>> logs;
  transaction_.scan(tables::latest, [&](std::string_view key, std::string_view value) {
    logs.emplace_back(decode<std::uint64_t>(value.substr(0, sizeof totals_.uses)), key);
  });
  std::ranges::sort(logs, std::greater());
  std::vector<EntryHead> heads = read_heads(transaction_);

  // Finding the oldest reads every head. A little room to spare makes that rare in a full cache.
  const std::uint64_t target = most - (most / 32);
  const auto must_go_on = [&] { return totals_.bytes > (heads.size() > 1 ? target : most); };

  while (must_go_on() && (!heads.empty() || !logs.empty())) {
    if (heads.empty() || (!logs.empty() && logs.back().first < heads.back().last_use)) {
      remove_latest(logs.back().second);
      logs.pop_back();
    } else {
      remove(heads.back());
      heads.pop_back();
    }
  }
}

void Ledger::recount() {
  transaction_.erase_all(tables::holds);
  totals_ = {.counters = totals_.counters, .uses = totals_.uses};
  std::unordered_set<std::string> whole_entries;

  for (const EntryHead& head : read_heads(transaction_)) {
    const auto entry = transaction_.get_as<Entry>(entry_key(head.id));
    const auto is_there = [&](const Digest& id) { return transaction_.get(section_key(id)).has_value(); };

    if (entry && std::ranges::all_of(sections_of(*entry), is_there)) {
      account_for(*entry, encode(*entry).size());
      totals_.uses = std::max(totals_.uses, head.last_use);
      whole_entries.insert(entry_key(head.id));
    } else {
      transaction_.erase(tables::head_key(head.job, head.id));
    }
  }

  for (const std::string& key : keys_of(transaction_, tables::entries)) {
    if (!whole_entries.contains(key)) {
      transaction_.erase(key);
    }
  }
  for (const std::string& key : keys_of(transaction_, tables::sections)) {
    if (!transaction_.get(tables::key(tables::holds, key))) {
      transaction_.erase(key);
    }
  }
  for (const std::string& key : keys_of(transaction_, tables::latest)) {
    const std::string record(transaction_.get(key).value_or(""));
    account_for(decode<tables::Latest>(record).run.log, record.size());
  }
  for (const std::string_view table : {tables::memos, tables::used}) {
    transaction_.scan(
        table, [&](std::string_view key, std::string_view value) { totals_.memo_bytes += key.size() + value.size(); });
  }
}

std::vector<Digest> Ledger::close() {
  transaction_.put(tables::totals, encode(totals_));

  std::erase_if(freed_, [&](const Digest& id) { return transaction_.get(tables::blob_hold_key(id)).has_value(); });
  return std::move(freed_);
}

}  // namespace assay
