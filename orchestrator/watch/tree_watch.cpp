#include "orchestrator/watch/tree_watch.hpp"

#include <fcntl.h>

#include <utility>

#include "support/diagnostics.hpp"
#include "support/error.hpp"
#include "support/paths.hpp"

namespace assay {
namespace {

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
      readiness_(context, ::fcntl(events_.descriptor(), F_DUPFD_CLOEXEC, 0)) {
  await_events();
}

void TreeWatch::await_events() {
  readiness_.async_wait(asio::posix::descriptor_base::wait_read,
                        [this, alive = std::weak_ptr(is_alive_)](const std::error_code& closed) {
                          if (!closed && !alive.expired()) {
                            await_events();
                            take_events();
                            on_hint_();
                          }
                        });
}

void TreeWatch::take_events() {
  const FolderEvents events = events_.take_events();
  for (const std::string& path : events.paths) {
    dirty_.emplace(parent_path(path));
  }
  if (events.some_were_lost) {
    mark_all_dirty();
  }
}

void TreeWatch::mark_all_dirty() {
  for (const auto& [folder, entries] : folders_) {
    dirty_.insert(folder);
  }
}

std::vector<PathChange> TreeWatch::take_changes() {
  take_events();

  std::vector<PathChange> changes;
  for (std::set<std::string> due = std::exchange(dirty_, {}); !due.empty();) {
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
  events_.watch(join_path(root_, folder), folder);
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
