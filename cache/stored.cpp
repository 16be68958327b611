#include "cache/stored.hpp"

#include <set>

#include "cache/disk/disk.hpp"
#include "cache/options.hpp"

namespace assay {
namespace {

/// More than one, since the very latest may be that of another branch, or an incremental build that read little.
std::vector<Entry> recent_entries(CacheStore& store, const Job& job) {
  constexpr std::size_t most = 5;
  std::vector<Entry> entries;
  for (const EntryHead& head : store.heads(job.name)) {
    if (auto entry = entries.size() < most ? store.entry(head.id) : std::nullopt) {
      if (entry->details) {
        entries.push_back(std::move(*entry));
      }
    }
  }
  return entries;
}

void add_paths(const Section& section, std::set<std::string>& paths) {
  for (const Fact& fact : section.facts) {
    if (is_in_workspace(fact.path) && fact.state.kind != FileKind::folder && !fact.left) {
      paths.insert(fact.path);
    }
  }
  for (const Listing& listing : section.listings) {
    if (is_in_workspace(listing.path)) {
      paths.insert(listing.path + '/');
    }
  }
}

}  // namespace

std::unique_ptr<CacheStore> open_store(const Workspace& workspace, StoreAccess access) {
  const CacheLimits limits{workspace.cache.max_size, workspace.cache.max_entries};
  return std::make_unique<CacheStore>(cache_folder(workspace), limits, access);
}

std::vector<std::string> observed_inputs(CacheStore& store, const Job& job) {
  std::set<Digest> sections;
  for (const Entry& entry : recent_entries(store, job)) {
    sections.insert(entry.manifest.sections.begin(), entry.manifest.sections.end());
  }

  std::set<std::string> paths;
  for (const Digest& id : sections) {
    if (const auto section = store.encoded_section(id)) {
      add_paths(decode<Section>(*section), paths);
    }
  }
  return {paths.begin(), paths.end()};
}

bool may_depend_on(CacheStore& store, const Job& job, std::string_view path) {
  const std::vector<Entry> entries = recent_entries(store, job);
  return entries.empty() || std::ranges::any_of(entries, [&](const Entry& entry) {
           return std::ranges::any_of(entry.manifest.sections, [&](const Digest& id) {
             const auto bytes = store.encoded_section(id);
             return !bytes || find_by_path(decode<Section>(*bytes).facts, path) != nullptr;
           });
         });
}

std::vector<std::string> recorded_outputs(CacheStore& store, const Job& job) {
  std::set<std::string> paths;
  for (const Entry& entry : recent_entries(store, job)) {
    for (const Output& output : entry.outputs) {
      paths.insert(output.path);
    }
  }
  return {paths.begin(), paths.end()};
}

}  // namespace assay
