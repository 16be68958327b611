#include "cache/look_up/search.hpp"

#include <algorithm>

#include "cache/outputs/restore.hpp"
#include "cache/record/manifest_draft.hpp"
#include "cache/refused.hpp"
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

void put_in_place(const Subject& subject, const Entry& entry, Restore& restore) {
  CacheContext& context = subject.context;
  if (context.options.read_only) {
    restore.pretend();
    context.forget_disk();
    return;
  }

  const auto forget = [&] {
    context.tool_outputs.forget();
    if (std::ranges::any_of(entry.outputs, may_be_shared, &Output::path)) {
      context.section_verdicts.forget();
    }
  };

  try {
    restore.carry_out();
  } catch (const Error&) {
    context.forget_disk();
    throw;
  }

  if (restore.changes_anything()) {
    forget();
  }
  if (!subject.rules.outputs) {
    context.neighbours.note_restore(subject.index, entry.outputs, restore.changes_anything());
  }
}

SearchResult try_entry(const Subject& subject, const EntryHead& head, Effort effort) {
  CacheStore& store = subject.context.store;
  std::optional<Entry> entry = store.entry(head.id);
  if (!entry) {
    return {.differences = {"its entry was evicted"}};
  }
  if (Differences differences = check_manifest(subject, *entry, effort); !differences.empty()) {
    return {.differences = std::move(differences)};
  }

  Restore restore(subject, *entry);
  if (!restore.obstacles().empty()) {
    return {.differences = restore.obstacles()};
  }

  // All bytes are proven before the workspace is touched or a line is shown.
  std::optional<LogReader> log = open_sound_log(store.blobs(), entry->log);
  if (!log || !restore.verify_blobs()) {
    store.remove(head);
    return {.differences = {"its entry was damaged"}};
  }

  put_in_place(subject, *entry, restore);
  return {.found = Found{head, std::move(*entry), std::move(*log)}};
}

Differences compare_with(const Subject& subject, const DeclaredKey& key, const EntryHead& head, Effort effort) {
  CacheStore& store = subject.context.store;
  const std::optional<Entry> entry = store.entry(head.id);
  if (!entry) {
    return {};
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
    append(check_manifest(subject, *entry, effort));
  }
  return differences;
}

}  // namespace

SearchResult search_and_restore(const Subject& subject, const DeclaredKey& key, Effort effort) {
  if (key.unknown_need) {
    return {.differences = {fmt::format("it needs {}, which would run first and may change its inputs",
                                        printable(*key.unknown_need))}};
  }

  const std::vector<EntryHead> heads = subject.context.store.heads(subject.job.name);
  SearchResult nearest;
  const auto consider = [&](Differences differences) {
    const bool is_nearer = effort == Effort::all_differences && differences.size() < nearest.differences.size();
    if (!differences.empty() && (nearest.differences.empty() || is_nearer)) {
      nearest.differences = std::move(differences);
    }
  };

  for (const EntryHead& head : heads) {
    if (head.key == key.digest) {
      SearchResult result = try_entry(subject, head, effort);
      if (result.found) {
        return result;
      }
      consider(std::move(result.differences));
    }
  }

  for (const EntryHead& head : heads) {
    if (head.key != key.digest && (nearest.differences.empty() || effort == Effort::all_differences)) {
      consider(compare_with(subject, key, head, effort));
    }
  }

  consider(nearest.differences.empty() ? Differences{"no earlier result"} : Differences());
  return nearest;
}

}  // namespace assay
