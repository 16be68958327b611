#include "orchestrator/watch/tree_watch.hpp"

#include <utility>

#include "support/diagnostics.hpp"
#include "support/error.hpp"
#include "support/paths.hpp"

namespace assay {
namespace {

/// libuv hides an overflow of the kernel's queue, which holds 16,384 events by default. Only a flood can cause one.
constexpr std::size_t hints_in_a_flood = 2000;

/// A folder's own times move with its entries, which are compared by themselves.
bool is_same_entry(const FileStatus& before, const FileStatus& after) {
  if (before.kind == FileKind::folder && after.kind == FileKind::folder) {
    return before.inode == after.inode && before.mode == after.mode;
  }
  return before == after;
}

}  // namespace

TreeWatch::TreeWatch(asio::io_context& context, std::string root, FolderFilter filter, std::function<void()> on_hint)
    : root_(std::move(root)),
      filter_(std::move(filter)),
      on_hint_(std::move(on_hint)),
      folders_{{"", {}}},
      events_(context, root_, [this](const std::string& folder) { hint(folder); }) {}

void TreeWatch::hint(const std::string& folder) {
  doubted_.insert(folder);
  ++hints_;
  on_hint_();
}

void TreeWatch::doubt_everything() {
  for (const auto& [folder, entries] : folders_) {
    doubted_.insert(folder);
  }
}

std::vector<PathChange> TreeWatch::take_changes() {
  events_.drain();
  if (std::exchange(hints_, 0) >= hints_in_a_flood) {
    doubt_everything();
  }

  std::vector<PathChange> changes;
  for (std::set<std::string> due = std::exchange(doubted_, {}); !due.empty();) {
    std::vector<std::string> subfolders;
    for (const std::string& folder : std::exchange(due, {})) {
      const std::vector<std::string> found = rescan(folder, changes);
      subfolders.insert(subfolders.end(), found.begin(), found.end());
    }

    const std::vector<bool> wanted = filter_(subfolders);
    for (std::size_t at = 0; at < subfolders.size(); ++at) {
      if (std::vector<PathChange> unwatched; !wanted[at]) {
        leave(subfolders[at], unwatched);
      } else if (folders_.try_emplace(subfolders[at]).second) {
        due.insert(subfolders[at]);
      }
    }
  }
  return changes;
}

TreeWatch::Entries TreeWatch::read_entries(const std::string& folder) const {
  const std::string path = join_path(root_, folder);
  Entries entries;
  try {
    for (const FolderEntry& entry : list_folder(path)) {
      if (const FileStatus status = status_of(join_path(path, entry.name)); status.exists()) {
        entries.emplace(entry.name, status);
      }
    }
  } catch (const SystemError& error) {
    diagnose("watching it as empty: {}", error.what());
  }
  return entries;
}

std::vector<std::string> TreeWatch::rescan(const std::string& folder, std::vector<PathChange>& changes) {
  const auto known = folders_.find(folder);
  if (known == folders_.end()) {
    return {};
  }

  // The watch comes before the look, so that nothing falls between them. It is renewed each time, since a folder that
  // was removed and made again may have its old inode number, and no watch.
  events_.watch(folder);
  Entries before = std::exchange(known->second, read_entries(folder));

  std::vector<std::string> subfolders;
  for (const auto& [name, status] : known->second) {
    before.try_emplace(name);
    if (status.kind == FileKind::folder) {
      subfolders.push_back(join_path(folder, name));
    }
  }

  for (const auto& [name, earlier] : before) {
    const auto found = known->second.find(name);
    const FileStatus now = found == known->second.end() ? FileStatus() : found->second;
    if (!is_same_entry(earlier, now)) {
      changes.push_back({join_path(folder, name), earlier, now});
      leave(join_path(folder, name), changes);
    }
  }
  return subfolders;
}

void TreeWatch::leave(const std::string& folder, std::vector<PathChange>& lost) {
  const auto left = folders_.extract(folder);
  if (left.empty()) {
    return;
  }

  events_.forget(folder);
  for (const auto& [name, status] : left.mapped()) {
    lost.push_back({join_path(folder, name), status, {}});
    leave(join_path(folder, name), lost);
  }
}

}  // namespace assay
