#include "orchestrator/fleet/tree/tree.hpp"

#include <fcntl.h>

#include <algorithm>

#include "support/parallel.hpp"
#include "support/paths.hpp"
#include "support/sorted.hpp"

namespace assay {
namespace {

constexpr std::size_t tree_folders_per_thread = 8;

const TreeFile* entry_of(const Tree& tree, const std::string& path) {
  const auto found = std::ranges::lower_bound(tree, path, {}, &TreeFile::path);
  return found != tree.end() && found->path == path ? &*found : nullptr;
}

/// What a path counts as when it cannot be read. A fault that is not the path's own is thrown on.
FileKind kind_after(const SystemError& error) {
  const int code = error.code();
  if (code == EMFILE || code == ENFILE || code == ENOMEM || code == EIO) {
    throw SystemError(code, "cannot read the workspace");
  }
  return code == ENOENT ? FileKind::missing : FileKind::denied;
}

/// `name` is what `file.path` is called in `folder`.
void fill_in(TreeFile& file, int folder, const std::string& name, const Tree& earlier) {
  const FileStatus status = status_of(name, folder);
  if (const TreeFile* known = entry_of(earlier, file.path); known != nullptr && known->stamp == stamp_of(status)) {
    file = *known;
    return;
  }

  file.state = {status.kind, status.kind == FileKind::link ? std::uint16_t() : status.mode};
  file.stamp = lasting_stamp(status, wall_clock_ns());
  try {
    if (file.is(FileKind::link)) {
      file.link_target = read_link(name, folder);
      file.state.content = sha256(file.link_target);
    } else if (file.is(FileKind::file)) {
      Sha256 hash;
      const auto opened = Descriptor::open_at(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
      read_pieces(opened.get(), [&](std::string_view piece) { hash.add(piece); });
      file.state.content = hash.finish();
      file.modified_ns = status.modified_ns;
    }
  } catch (const SystemError& error) {
    file = {.path = std::move(file.path), .state = {kind_after(error)}};
  }
}

/// A folder that cannot be listed is marked as such.
Tree scan_folder(int root, TreeFile& folder, const Tree& earlier, const std::vector<std::string>& hidden) {
  Descriptor opened;
  std::vector<FolderEntry> entries;
  try {
    opened = Descriptor::open_at(root, folder.path.empty() ? "." : folder.path, O_PATH | O_DIRECTORY | O_NOFOLLOW);
    entries = list_folder("", opened.get());
  } catch (const SystemError& error) {
    folder = {.path = std::move(folder.path), .state = {kind_after(error)}};
  }

  Tree files;
  files.reserve(entries.size());
  for (const FolderEntry& entry : entries) {
    if (std::string path = join_path(folder.path, entry.name); std::ranges::find(hidden, path) == hidden.end()) {
      fill_in(files.emplace_back(TreeFile{.path = std::move(path)}), opened.get(), entry.name, earlier);
    }
  }
  return files;
}

}  // namespace

TreeFile find_in_tree(const Tree& tree, const std::string& path) {
  const TreeFile* found = entry_of(tree, path);
  return found != nullptr ? *found : TreeFile{.path = path};
}

TreeFile look_at_file(int root, const std::string& path, const Tree& earlier) {
  TreeFile file{.path = path};
  fill_in(file, root, path, earlier);
  return file;
}

Tree scan_tree(int root, const Tree& earlier, const std::vector<std::string>& hidden) {
  Tree tree{TreeFile{.state = {FileKind::folder}}};
  tree.reserve(earlier.size() + 1);

  // One level at a time, all its folders side by side.
  for (std::vector<std::size_t> level{0}; !level.empty();) {
    std::vector<Tree> found(level.size());
    parallel_for(level.size(), tree_folders_per_thread, [&](std::size_t begin, std::size_t end) {
      for (std::size_t at = begin; at < end; ++at) {
        found[at] = scan_folder(root, tree[level[at]], earlier, hidden);
      }
    });

    level.clear();
    for (Tree& files : found) {
      for (TreeFile& file : files) {
        if (file.is(FileKind::folder)) {
          level.push_back(tree.size());
        }
        tree.push_back(std::move(file));
      }
    }
  }

  if (!tree.front().is(FileKind::folder)) {
    throw Error("the workspace cannot be listed");
  }
  std::erase_if(tree, [](const TreeFile& file) { return file.path.empty() || file.is(FileKind::missing); });
  std::ranges::sort(tree, {}, &TreeFile::path);
  return tree;
}

std::vector<TreeChange> changes_between(const Tree& before, const Tree& after) {
  std::vector<TreeChange> changes;
  pair_up(before, &TreeFile::path, after, &TreeFile::path, [&](const TreeFile* was, const TreeFile* is) {
    if (was == nullptr) {
      changes.push_back({{.path = is->path}, *is});
    } else if (is == nullptr) {
      changes.push_back({*was, {.path = was->path}});
    } else if (was->state != is->state || was->modified_ns != is->modified_ns) {
      changes.push_back({*was, *is});
    }
  });
  return changes;
}

Tree with_changes(const Tree& tree, const std::vector<TreeChange>& changes) {
  Tree changed;
  changed.reserve(tree.size() + changes.size());

  pair_up(tree, &TreeFile::path, changes, &TreeChange::path, [&](const TreeFile* file, const TreeChange* change) {
    if (const TreeFile& latest = change != nullptr ? change->after : *file; !latest.is(FileKind::missing)) {
      changed.push_back(latest);
    }
  });
  return changed;
}

}  // namespace assay
