#include "orchestrator/fleet/node/lane_copy.hpp"

#include <fcntl.h>

#include <algorithm>
#include <unordered_set>

#include "orchestrator/fleet/tree/apply.hpp"
#include "sandbox/work_tree.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {

LaneCopy::LaneCopy(const std::string& node_folder, const StepOrder& order)
    : order_(order),
      grafts_(node_folder),
      folder_(fmt::format("{}/lane-{}", node_folder, order.lane)),
      contents_(join_path(node_folder, "contents")) {
  if (is_within(order.root, node_folder)) {
    throw Error("{} lies at the workspace's own path; name another place in ASSAY_NODE_DIR", node_folder);
  }
  load();

  // A temporary folder that the node lacks comes first, since the workspace may lie in it. Once any step has made the
  // substitute, what stands at that path is only its mount point.
  const std::string temporary = order.environment()["TMPDIR"];
  const std::string substitute = join_path(node_folder, "tmp");
  if (temporary.starts_with('/') && !is_within(order.root, temporary) &&
      (status_of(real_path(temporary)).kind != FileKind::folder || status_of(substitute).exists())) {
    grafts_.show(substitute, temporary);
  }

  grafts_.show(join_path(folder_, "tree"), order.root);
  root_ = Descriptor::open(order.root, O_PATH | O_DIRECTORY);
}

void LaneCopy::load() {
  if (const std::string path = join_path(folder_, "state"); status_of(path).exists()) {
    const std::string state = read_file(path);
    std::string digests;
    Decoder{state}(tree_, digests);
    digests_.load(digests);
  }
}

void LaneCopy::save() {
  // Writing over a file makes some file systems wait for the disk.
  const std::string path = join_path(folder_, "state");
  remove_tree(path);
  write_file(path, encode(tree_, digests_.save()));
}

void LaneCopy::update(Tree files) {
  std::vector<TreeChange> changes;
  changes.reserve(files.size());
  for (TreeFile& file : files) {
    changes.push_back({find_in_tree(tree_, file.path), std::move(file)});
  }

  apply_changes(root_.get(), changes, contents_, TreeEditor::Manner::in_place);
  tree_ = with_changes(tree_, changes);
}

/// `git status` rewrites the index with this node's inode numbers. That is no change to bring back.
void LaneCopy::overlook_refreshed_indexes(Tree& scanned, std::vector<TreeChange>& changes) const {
  std::erase_if(changes, [&](const TreeChange& change) {
    const std::string path = join_path(order_.root, change.path());
    if (!change.before.is(FileKind::file) || !change.after.is(FileKind::file) || !is_git_index(path) ||
        git_index_digest(path) != git_index_digest(contents_.path_of(change.before.state.content))) {
      return false;
    }

    *std::ranges::lower_bound(scanned, change.path(), {}, &TreeFile::path) = change.before;
    return true;
  });
}

std::vector<TreeChange> LaneCopy::send_changes(const StepSink& sink) {
  Tree scanned = scan_tree(root_.get(), tree_, order_.hidden);
  std::vector<TreeChange> changes = changes_between(tree_, scanned);
  overlook_refreshed_indexes(scanned, changes);
  tree_ = std::move(scanned);

  std::unordered_set<Digest> sent;
  for (const TreeChange& change : changes) {
    const Digest& content = change.after.state.content;
    if (change.needs_content() && sent.insert(content).second &&
        send_content(root_.get(), change.path(), sink, &contents_) != content) {
      throw Error("{} changed after the job had ended", printable(change.path()));
    }
  }
  return changes;
}

}  // namespace assay
