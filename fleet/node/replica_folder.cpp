#include "fleet/node/replica_folder.hpp"

#include <fcntl.h>

#include <algorithm>
#include <unordered_set>

#include "fleet/tree/apply.hpp"
#include "fleet/tree/scan.hpp"
#include "sandbox/work_tree.hpp"
#include "stores/bundle/stream.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

/// Every step reads and writes the whole list. In pieces it needs no second copy, whose fresh pages would cost more
/// than the work.
constexpr std::size_t files_per_state_record = 512;

enum class StateRecord : std::uint8_t { summary, files };

}  // namespace

ReplicaFolder::ReplicaFolder(const std::string& node_folder, const StepOrder& order)
    : order_(order),
      mounts_(node_folder),
      folder_(fmt::format("{}/replica-{}", node_folder, order.replica)),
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
    mounts_.show(substitute, temporary);
  }

  mounts_.show(join_path(folder_, "tree"), order.root);
  root_ = Descriptor::open(order.root, O_PATH | O_DIRECTORY);
}

void ReplicaFolder::load() {
  const std::string path = join_path(folder_, "state");
  if (!status_of(path).exists()) {
    return;
  }

  const auto file = Descriptor::open(path, O_RDONLY);
  StreamReader state(bytes_from(file.get()), largest_step_record);
  std::size_t count = 0;
  std::string digests;
  state.next<StateRecord>();
  Decoder{state.body()}(count, has_hard_links_, digests);
  digests_.load(digests);

  tree_.reserve(2 * count);
  while (tree_.size() < count) {
    state.next<StateRecord>();
    for (Decoder files(state.body()); !files.done();) {
      files(tree_.emplace_back());
    }
  }
}

void ReplicaFolder::save() {
  // Writing over a file makes some file systems wait for the disk.
  const std::string path = join_path(folder_, "state");
  remove_tree(path);

  const auto file = Descriptor::open(path, O_WRONLY | O_CREAT | O_EXCL);
  write_all(file.get(), encode(StateRecord::summary, encode(tree_.size(), has_hard_links_, digests_.save())));
  for (std::size_t start = 0; start < tree_.size(); start += files_per_state_record) {
    Encoder files;
    for (std::size_t at = start; at < std::min(start + files_per_state_record, tree_.size()); ++at) {
      files(tree_[at]);
    }
    write_all(file.get(), encode(StateRecord::files, files.take()));
  }
}

void ReplicaFolder::update(Tree files) {
  std::vector<TreeChange> changes;
  changes.reserve(files.size());
  for (TreeFile& file : files) {
    changes.push_back({find_in_tree(tree_, file.path), std::move(file)});
  }

  apply_changes(root_.get(), changes, contents_, TreeEditor::Manner::in_place);
  note_indexes(changes);

  files.clear();
  std::ranges::transform(changes, std::back_inserter(files), &TreeChange::after);
  amend_tree(tree_, std::move(files));
}

std::optional<Digest> ReplicaFolder::content_of(const std::string& path, const FileStatus& status) {
  const auto from_root = path_below(order_.root, path);
  const TreeFile* known = from_root && !is_git_index(path) ? entry_of(tree_, *from_root) : nullptr;
  if (known != nullptr && known->is(FileKind::file) && known->stamp == stamp_of(status)) {
    return known->state.content;
  }
  return digests_.content_of(path, status);
}

/// Nobody else writes to a replica, so a complete observation names every change. It does not name a core dump, or the
/// other name of a hard link that an earlier job made. And its paths are free of links, which the root's may not be
/// here.
std::vector<std::string> ReplicaFolder::dirty_paths_after(const Exit& exit) const {
  const bool is_complete = exit.observation && exit.observation->coverage == Observation::Coverage::complete;
  if (!is_complete || exit.code != 0 || !exit.error.empty() || has_hard_links_ ||
      real_path(order_.root) != order_.root) {
    return {whole_tree};
  }

  std::vector<std::string> dirty_paths;
  for (const Access& access : exit.observation->accesses) {
    if (const auto from_root = path_below(order_.root, access.path); from_root && (access.written || access.unstable)) {
      dirty_paths.emplace_back(*from_root);
    }
  }
  return dirty_paths;
}

/// A file that holds the digest of the index's entries.
std::string ReplicaFolder::index_note_of(const TreeFile& index) const {
  return fmt::format("{}/index-{}", folder_, index.state.content.hex());
}

void ReplicaFolder::note_indexes(const std::vector<TreeChange>& changes) const {
  for (const TreeChange& change : changes) {
    if (const std::string path = join_path(order_.root, change.path()); change.needs_content() && is_git_index(path)) {
      write_file(index_note_of(change.after), git_index_digest(path).view());
    }
  }
}

/// `git status` rewrites the index with this node's inode numbers. That is no change to bring back.
void ReplicaFolder::overlook_refreshed_indexes(std::vector<TreeChange>& changes) {
  note_indexes(changes);
  std::erase_if(changes, [&](const TreeChange& change) {
    if (!change.before.is(FileKind::file) || !change.after.is(FileKind::file) ||
        !is_git_index(join_path(order_.root, change.path())) || !status_of(index_note_of(change.before)).exists() ||
        read_file(index_note_of(change.before)) != read_file(index_note_of(change.after))) {
      return false;
    }

    amend_tree(tree_, {change.before});
    return true;
  });
}

std::vector<TreeChange> ReplicaFolder::send_changes(const Exit& exit, const StepSink& sink) {
  std::vector<TreeChange> changes = rescan(tree_, dirty_paths_after(exit), {root_.get(), order_.hidden});
  has_hard_links_ = has_hard_links_ || has_hard_link(root_.get(), changes);
  overlook_refreshed_indexes(changes);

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
