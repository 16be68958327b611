#include "fleet/tree/scan.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <set>

#include "support/parallel.hpp"
#include "support/paths.hpp"

namespace assay {
namespace {

constexpr std::size_t dirty_paths_per_thread = 8;

/// What a path counts as when it cannot be read. A fault that is not the path's own is thrown on.
FileKind kind_after(const SystemError& error) {
  const int code = error.code();
  if (code == EMFILE || code == ENFILE || code == ENOMEM || code == EIO) {
    throw SystemError(code, "cannot read the workspace");
  }
  return code == ENOENT ? FileKind::missing : FileKind::denied;
}

/// `name` is what the path is called in `folder`.
TreeFile read_tree_file(const std::string& path, const FileStatus& status, int folder, const std::string& name) {
  TreeFile file{.path = path,
                .state = {status.kind, status.kind == FileKind::link ? std::uint16_t() : status.mode},
                .stamp = lasting_stamp(status, wall_clock_ns())};
  try {
    if (file.is(FileKind::link)) {
      file.link_target = read_link(name, folder);
      file.state.content = sha256(file.link_target);
    } else if (file.is(FileKind::file)) {
      const auto opened = Descriptor::open_at(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
      file.state.content = sha256_of_file(opened.get());
      file.modified_ns = status.modified_ns;
    }
  } catch (const SystemError& error) {
    return {.path = path, .state = {kind_after(error)}};
  }
  return file;
}

bool is_hidden(const std::string& path, const ScanScope& scope) {
  return std::ranges::any_of(scope.hidden, [&](const std::string& hidden) { return is_within(hidden, path); });
}

/// Dirty paths that cover the same, of which none lies below another, and each lies in a folder that the tree knows.
std::vector<std::string> outermost(std::vector<std::string> dirty_paths, const Tree& tree, const ScanScope& scope) {
  std::erase_if(dirty_paths, [&](const std::string& path) { return is_hidden(path, scope); });

  std::set<std::string, std::less<>> tops;
  for (const std::string& dirty : dirty_paths) {
    std::string_view top = dirty;
    while (!parent_path(top).empty() && !find_in_tree(tree, parent_path(top)).is(FileKind::folder)) {
      top = parent_path(top);
    }
    tops.emplace(top);
  }

  const auto is_outermost = [&](std::string_view path) {
    while (!path.empty() && !tops.contains(parent_path(path))) {
      path = parent_path(path);
    }
    return path.empty();
  };
  dirty_paths.clear();
  std::ranges::copy_if(tops, std::back_inserter(dirty_paths), is_outermost);
  return dirty_paths;
}

/// Copies nothing for a file whose stamp is as before, which nearly all are.
class TreeScan {
 public:
  TreeScan(const Tree& earlier, const ScanScope& scope) : earlier_(earlier), scope_(scope), found_(earlier.size()) {}

  /// Each entry that differs from the earlier one, if only by its stamp. What has gone is `missing`.
  Tree news_at(const std::vector<std::string>& tops) {
    Tree news = walk(tops);
    for (const std::string& top : tops) {
      if (const TreeFile* known = entry_of(earlier_, top)) {
        add_unfound({known, 1}, news);
      }
      add_unfound(entries_below(earlier_, top), news);
    }

    std::ranges::sort(news, {}, &TreeFile::path);
    return news;
  }

 private:
  struct Findings {
    Tree news;
    std::vector<std::string> folders;
  };

  /// One level at a time, all its folders side by side.
  Tree walk(std::vector<std::string> level) {
    Tree news;
    while (!level.empty()) {
      std::vector<Findings> all(level.size());
      parallel_for(level.size(), dirty_paths_per_thread, [&](std::size_t begin, std::size_t end) {
        for (std::size_t at = begin; at < end; ++at) {
          visit(level[at], all[at]);
        }
      });

      level.clear();
      for (Findings& findings : all) {
        std::ranges::move(findings.news, std::back_inserter(news));
        std::ranges::move(findings.folders, std::back_inserter(level));
      }
    }
    return news;
  }

  void visit(const std::string& path, Findings& findings) {
    if (status_of(path, scope_.root).kind != FileKind::folder) {
      note(path, scope_.root, path, findings);
      return;
    }

    Descriptor folder;
    std::vector<FolderEntry> entries;
    try {
      folder = Descriptor::open_at(scope_.root, path.empty() ? "." : path, O_PATH | O_DIRECTORY | O_NOFOLLOW);
      if (scope_.before_listing) {
        scope_.before_listing(folder.get(), path);
      }
      entries = list_folder("", folder.get());
    } catch (const SystemError& error) {
      if (path.empty()) {
        throw SystemError(error.code(), "cannot list the workspace");
      }
      mark_found(path);
      findings.news.push_back({.path = path, .state = {kind_after(error)}});
      return;
    }

    if (!path.empty()) {
      note(path, folder.get(), "", findings);
    }
    visit_entries(path, folder.get(), entries, findings);
  }

  void visit_entries(const std::string& path, int folder, const std::vector<FolderEntry>& entries, Findings& findings) {
    for (const FolderEntry& entry : entries) {
      std::string inner = join_path(path, entry.name);
      if (is_hidden(inner, scope_)) {
        continue;
      }

      if (entry.kind == FileKind::folder) {
        findings.folders.push_back(std::move(inner));
      } else {
        note(inner, folder, entry.name, findings);
      }
    }
  }

  void note(const std::string& path, int folder, const std::string& name, Findings& findings) {
    const FileStatus status = status_of(name, folder);
    if (const TreeFile* known = mark_found(path); known == nullptr || known->stamp != stamp_of(status)) {
      findings.news.push_back(read_tree_file(path, status, folder, name));
    }
  }

  const TreeFile* mark_found(const std::string& path) {
    const TreeFile* known = entry_of(earlier_, path);
    if (known != nullptr) {
      found_[known - earlier_.data()] = 1;
    }
    return known;
  }

  void add_unfound(std::span<const TreeFile> files, Tree& news) const {
    for (const TreeFile& file : files) {
      if (found_[&file - earlier_.data()] == 0) {
        news.push_back({.path = file.path});
      }
    }
  }

  const Tree& earlier_;
  const ScanScope& scope_;
  std::vector<char> found_;  ///< For each earlier entry. A whole byte, as threads mark neighbours.
};

}  // namespace

std::vector<TreeChange> rescan(Tree& tree, std::vector<std::string> dirty_paths, const ScanScope& scope) {
  Tree news = TreeScan(tree, scope).news_at(outermost(std::move(dirty_paths), tree, scope));

  std::vector<TreeChange> changes;
  for (const TreeFile& file : news) {
    TreeFile before = find_in_tree(tree, file.path);
    if (before.state != file.state || before.modified_ns != file.modified_ns) {
      changes.push_back({std::move(before), file});
    }
  }

  amend_tree(tree, std::move(news));
  return changes;
}

TreeFile look_at_file(int root, const std::string& path, const Tree& earlier) {
  const FileStatus status = status_of(path, root);
  const TreeFile* known = entry_of(earlier, path);
  return known != nullptr && known->stamp == stamp_of(status) ? *known : read_tree_file(path, status, root, path);
}

bool has_hard_link(int root, const std::vector<TreeChange>& changes) {
  return std::ranges::any_of(changes, [root](const TreeChange& change) {
    struct stat status{};
    return change.after.is(FileKind::file) &&
           ::fstatat(root, change.path().c_str(), &status, AT_SYMLINK_NOFOLLOW) == 0 && status.st_nlink > 1;
  });
}

}  // namespace assay
