#include "fleet/tree/mirror.hpp"

#include <fcntl.h>

#include <algorithm>
#include <map>

#include "fleet/tree/apply.hpp"
#include "fleet/tree/scan.hpp"
#include "support/diagnostics.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

/// Tells a path in the tree from one that would be reached through a link.
class RealFolders {
 public:
  explicit RealFolders(int root) : root_(root) {}

  bool holds(std::string_view path) {
    const std::string folder(parent_path(path));
    if (const auto known = verdicts_.find(folder); known != verdicts_.end()) {
      return known->second;
    }
    return verdicts_[folder] = holds(folder) && status_of(folder, root_).kind == FileKind::folder;
  }

 private:
  int root_;
  std::map<std::string, bool> verdicts_{{"", true}};
};

/// The same result, reached by someone else, is no conflict. Nor is a file of which the job changed only the time.
bool is_in_conflict(const TreeChange& change, const TreeFile& here) {
  const bool both_made_the_folder = change.after.is(FileKind::folder) && here.is(FileKind::folder);
  return here.state != change.after.state && change.before.state != change.after.state && !both_made_the_folder;
}

}  // namespace

Mirror::Mirror(const std::string& root, std::vector<std::string> hidden)
    : root_(Descriptor::open(root, O_PATH | O_DIRECTORY)), hidden_(std::move(hidden)) {}

void Mirror::look_again(std::vector<std::string> dirty_paths) {
  const bool is_whole = !std::exchange(is_sound_, false) || std::ranges::count(dirty_paths, whole_tree) > 0;
  if (is_whole) {
    dirty_paths = {whole_tree};
    latest_whole_scan_ = ++whole_scans_begun_;
  }

  const ScanScope scope{root(), hidden_, [this](int folder, const std::string& path) { watch(folder, path); }};
  const std::vector<TreeChange> changes = rescan(tree_, std::move(dirty_paths), scope);
  for (const TreeChange& change : changes) {
    journal_.push_back(change.path());
  }

  is_sound_ = true;
  if (!is_whole && has_hard_link(root(), changes)) {
    look_again({whole_tree});
  }
}

void Mirror::watch(int folder, const std::string& path) {
  try {
    if (!is_on_local_disk(folder)) {
      throw Error("./{} is not on a local disk", printable(path));
    }
    if (is_watched_ && watch_) {
      watch_->watch(fmt::format("/proc/self/fd/{}", folder), path);
    }
  } catch (const Error& error) {
    if (is_watched_.exchange(false)) {
      diagnose("The workspace is scanned for each job: {}", error.what());
    }
  }
}

std::vector<std::string> Mirror::take_dirty_paths() {
  if (watch_) {
    FolderEvents events = watch_->take_events();
    return is_watched_ && !events.some_were_lost ? std::move(events.paths) : std::vector<std::string>{whole_tree};
  }

  try {
    watch_.emplace();
  } catch (const Error& error) {
    diagnose("The workspace is scanned for each job: {}", error.what());
  }
  return {whole_tree};
}

ReplicaUpdate Mirror::catch_up(Replica& replica, ScanExtent scan_extent) {
  // Jobs that start together share a whole scan, provided that it began after each of them asked.
  const std::uint64_t begun_earlier = whole_scans_begun_;
  const std::scoped_lock lock(mutex_);
  if (latest_whole_scan_ <= begun_earlier || !is_sound_) {
    taken_at_ns_ = wall_clock_ns();
    std::vector<std::string> dirty_paths = take_dirty_paths();
    if (scan_extent == ScanExtent::every_path) {
      dirty_paths.emplace_back(whole_tree);
    }
    look_again(std::move(dirty_paths));
  }

  std::vector<std::string> paths = std::exchange(replica.dirty_paths, {});
  paths.insert(paths.end(), journal_.begin() + std::exchange(replica.revision, journal_.size()), journal_.end());
  std::ranges::sort(paths);
  paths.erase(std::ranges::unique(paths).begin(), paths.end());

  ReplicaUpdate update{.taken_at_ns = taken_at_ns_};
  for (const std::string& path : paths) {
    TreeFile file = find_in_tree(tree_, path);
    update.files.push_back(file.can_travel() ? std::move(file) : TreeFile{.path = path});
  }
  return update;
}

std::vector<std::string> Mirror::bring_back(std::vector<TreeChange> changes, const ContentFolder& contents) {
  const std::scoped_lock lock(mutex_);
  RealFolders folders(root());
  std::vector<TreeChange> accepted;
  std::vector<std::string> withheld;

  for (TreeChange& change : changes) {
    const TreeFile here = folders.holds(change.path()) ? look_at_file(root(), change.path(), tree_) : TreeFile();
    if (change.after.can_travel() && here.state == change.before.state) {
      accepted.push_back(std::move(change));
    } else if (is_in_conflict(change, here)) {
      withheld.push_back(change.path());
    }
  }

  apply_changes(root(), accepted, contents, TreeEditor::Manner::atomic);
  return withheld;
}

}  // namespace assay
