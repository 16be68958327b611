#include "orchestrator/fleet/tree/mirror.hpp"

#include <fcntl.h>

#include <algorithm>
#include <map>

#include "orchestrator/fleet/tree/apply.hpp"
#include "support/paths.hpp"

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

void Mirror::rescan() {
  const std::uint64_t scan = ++scans_begun_;
  const std::int64_t now_ns = wall_clock_ns();
  Tree scanned = scan_tree(root(), tree_, hidden_);

  for (TreeChange& change : changes_between(tree_, scanned)) {
    journal_.push_back(std::move(change.after.path));
  }
  tree_ = std::move(scanned);
  scan_of_tree_ = scan;
  taken_at_ns_ = now_ns;
}

LaneUpdate Mirror::catch_up(Lane& lane) {
  // Jobs that start together share a scan, provided that it began after each of them asked.
  const std::uint64_t begun_earlier = scans_begun_;
  const std::scoped_lock lock(mutex_);
  if (scan_of_tree_ <= begun_earlier) {
    rescan();
  }

  std::vector<std::string> paths = std::exchange(lane.astray, {});
  paths.insert(paths.end(), journal_.begin() + std::exchange(lane.revision, journal_.size()), journal_.end());
  std::ranges::sort(paths);
  paths.erase(std::ranges::unique(paths).begin(), paths.end());

  LaneUpdate update{.taken_at_ns = taken_at_ns_};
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
