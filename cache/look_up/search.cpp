#include "cache/look_up/search.hpp"

#include <algorithm>

#include "cache/look_up/moved_log.hpp"
#include "support/diagnostics.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

std::optional<LogReader> open_sound_log(const BlobStore& blobs, const StoredLog& stored) {
  try {
    LogReader log(blobs.locate(stored));
    log.verify();
    return log;
  } catch (const SystemError& error) {
    if (error.code() == EMFILE || error.code() == ENFILE) {
      throw;  // The fault is ours, not the log's.
    }
    diagnose("{}", error.what());
  } catch (const DecodeError& error) {
    diagnose("{}", error.what());
  }
  return std::nullopt;
}

/// Puts this checkout's path into the entry's log and problems. False if that cannot be done with certainty.
bool move_here(const JobScope& scope, Entry& entry, std::optional<LogReader>& log) {
  const std::string& from = entry.details->log_root;
  const std::string& root = scope.context.plan.root;
  if (from.empty() || from == root) {
    return true;
  }

  const BlobStore& blobs = scope.context.store.blobs();
  const LogWriter::Spill spill = [&] { return blobs.new_log_path(); };
  std::optional<Log> moved = move_log(*log, from, root, LogWriter(scope.context.options.read_only ? nullptr : spill));
  if (!moved) {
    return false;
  }

  entry.log = BlobStore::adopt(std::move(*moved));
  log.emplace(blobs.locate(entry.log));
  for (Problem& problem : entry.problems) {
    problem.message = replaced(problem.message, from, root);
  }
  return true;
}

SearchResult try_entry(const JobScope& scope, const Footprint& footprint, const EntryHead& head, Effort effort) {
  CacheStore& store = scope.context.store;
  std::optional<Entry> entry = store.entry(head.id);
  if (!entry) {
    return {.differences = {"its entry was evicted"}};
  }
  if (Differences differences = check_manifest(scope, footprint, *entry, effort); !differences.empty()) {
    return {.differences = std::move(differences)};
  }

  RestorePlan plan = plan_restore(scope, footprint, *entry);
  if (!plan.obstacles.empty()) {
    return {.differences = std::move(plan.obstacles)};
  }

  // All bytes are proven before the workspace is touched or a line is shown.
  std::optional<LogReader> log = open_sound_log(store.blobs(), entry->log);
  if (!log || !verify_blobs(store.blobs(), *entry, plan)) {
    store.remove(head);
    return {.differences = {"its entry was damaged"}};
  }

  if (!move_here(scope, *entry, log)) {
    return {.differences = {
                fmt::format("its log holds the path of another checkout, {}", printable(entry->details->log_root))}};
  }
  return {.found = Found{head, std::move(*entry), std::move(plan), std::move(*log)}};
}

Differences compare_with(const JobScope& scope, const DeclaredKey& key, const Footprint& footprint,
                         const EntryHead& head, Effort effort) {
  CacheStore& store = scope.context.store;
  const std::optional<Entry> entry = store.entry(head.id);
  if (!entry) {
    return {};
  }
  if (!entry->details) {
    return check_manifest(scope, footprint, *entry, effort);
  }

  Differences differences;
  const auto append = [&](const Differences& more) {
    for (const std::string& difference : more) {
      if (differences.size() > 1000 || std::ranges::find(differences, difference) == differences.end()) {
        differences.push_back(difference);
      }
    }
  };

  if (entry->key.declared_files != key.description.declared_files) {
    if (const auto before = store.encoded_section(entry->key.declared_files)) {
      append(compare_files(decode<Section>(*before), section_of(key.inputs.files)));
    }
  }
  append(compare_parts(entry->key.parts, key.description.parts));
  if (effort == Effort::all_differences) {
    append(check_manifest(scope, footprint, *entry, effort));
  }
  return differences;
}

}  // namespace

SearchResult find_result(const JobScope& scope, const DeclaredKey& key, const Footprint& footprint, Effort effort) {
  if (key.unknown_need) {
    return {.differences = {fmt::format("it needs {}, which would run first and may change its inputs",
                                        printable(*key.unknown_need))}};
  }

  const std::vector<EntryHead> heads = scope.context.store.heads(scope.job.name);
  SearchResult nearest;
  const auto consider = [&](Differences differences) {
    const bool is_nearer = effort == Effort::all_differences && differences.size() < nearest.differences.size();
    if (!differences.empty() && (nearest.differences.empty() || is_nearer)) {
      nearest.differences = std::move(differences);
    }
  };

  for (const EntryHead& head : heads) {
    if (head.key == key.digest) {
      SearchResult result = try_entry(scope, footprint, head, effort);
      if (result.found) {
        return result;
      }
      diagnose("{}: not {}: {}", printable(scope.job.name), head.id.hex().substr(0, 12), summarise(result.differences));
      consider(std::move(result.differences));
    }
  }

  for (const EntryHead& head : heads) {
    if (head.key != key.digest && (nearest.differences.empty() || effort == Effort::all_differences)) {
      consider(compare_with(scope, key, footprint, head, effort));
    }
  }

  consider(nearest.differences.empty() ? Differences{"no earlier result"} : Differences());
  return nearest;
}

std::vector<EntryHead> matching_heads(const JobScope& scope, const DeclaredKey& key, const Footprint& footprint) {
  std::vector<EntryHead> heads = scope.context.store.heads(scope.job.name);
  std::erase_if(heads, [&](const EntryHead& head) {
    const auto entry = head.key == key.digest ? scope.context.store.entry(head.id) : std::nullopt;
    return !entry || !check_manifest(scope, footprint, *entry, Effort::first_differences).empty();
  });
  return heads;
}

}  // namespace assay
