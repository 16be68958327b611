#include "sandbox/observer/path_tree.hpp"

#include <algorithm>
#include <climits>

#include "sandbox/work_tree.hpp"
#include "support/error.hpp"
#include "support/paths.hpp"

namespace assay {
namespace {

bool has_content(const PathNode& node) {
  const FileKind kind = node.access.before.kind;
  return !node.virtual_file && (kind == FileKind::file || kind == FileKind::link);
}

/// Absent if it cannot be read.
std::optional<Digest> present_content(const PathNode& node) {
  try {
    if (node.kind == FileKind::link) {
      return sha256(node.target);
    }
    return is_git_index(node.path()) ? git_index_digest(node.path()) : sha256_of_file(node.path());
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// Absent if it cannot be read, or has gone.
std::optional<std::vector<FolderEntry>> present_listing(const PathNode& node) {
  try {
    return list_folder(node.path());
  } catch (const SystemError& error) {
    if (error.code() != EACCES && error.code() != ENOENT && error.code() != ENOTDIR) {
      throw;
    }
    return std::nullopt;
  }
}

void believe(PathNode& node, const FileStatus& status) {
  node.kind = status.kind;
  node.as_before = status == node.access.before;
  if (status.kind != FileKind::link) {
    return;
  }

  try {
    node.target = read_link(node.path());
  } catch (const SystemError&) {
    node.kind = FileKind::missing;  // It has just been removed.
  }
}

void look_first(PathNode& node) {
  const std::int64_t now = wall_clock_ns();
  node.access.before = status_of(node.path());
  believe(node, node.access.before);
  if (has_content(node) && node.access.before.is_fresh(now)) {
    node.access.content = present_content(node);
  }
}

void look_again(PathNode& node) {
  believe(node, status_of(node.path()));

  const FileKind first = node.access.before.kind;
  const bool appeared = first == FileKind::missing && node.kind != FileKind::denied && !node.access.written;
  if (node.kind != first && (appeared || first == FileKind::denied)) {
    node.access.unstable = true;
  }
}

void collect_accesses(PathNode& node, std::vector<Access>& accesses) {
  for (auto& [name, child] : node.children) {
    collect_accesses(*child, accesses);
  }

  node.children.clear();
  if (!node.virtual_file) {
    accesses.push_back(std::move(node.access));
  }
}

}  // namespace

void PathNode::consult() {
  // If it is still as it was, the attempt to replace it has failed.
  if (!replaced || (as_before && access.before.exists())) {
    access.consulted = true;
    access.sought = access.sought || kind == FileKind::missing;
  }
}

void PathNode::use_content() {
  consult();
  access.content_used = access.content_used || !replaced || (as_before && access.before.exists());
}

void PathNode::list() {
  consult();
  if (kind == FileKind::folder && !virtual_file && !access.listing) {
    access.listing = present_listing(*this);
  }
}

PathTree::PathTree(const std::string& workspace) : workspace_(workspace) {
  top_.access.path = "/";
  top_.access.consulted = true;
  top_.parent = &top_;
  top_.in_workspace = workspace == "/";
  look_first(top_);
}

PathNode& PathTree::touch(PathNode& folder, std::string_view name) {
  if (const auto found = folder.children.find(name); found != folder.children.end()) {
    PathNode& node = *found->second;
    if (node.access.written || node.access.unstable || node.kind == FileKind::missing ||
        node.kind == FileKind::denied) {
      look_again(node);
    }
    return node;
  }

  auto node = std::make_unique<PathNode>();
  node->access.path = join_path(folder.path(), name);
  if (node->path().size() >= PATH_MAX) {
    throw Error("it uses a path of more than {} bytes", PATH_MAX - 1);
  }

  node->parent = &folder;
  node->in_workspace = folder.in_workspace || node->path() == workspace_;
  node->virtual_file = &folder == &top_
                           ? name == "proc" || name == "sys" || name == "dev"
                           : folder.virtual_file && node->path() != "/dev/shm" && !is_within(node->path(), workspace_);
  look_first(*node);

  const std::string_view key = file_name(node->path());
  return *folder.children.emplace(key, std::move(node)).first->second;
}

void PathTree::keep_content(PathNode& node) {
  Access& access = node.access;
  const Access*& original = originals_[{access.before.device, access.before.inode}];
  if (original != nullptr && original->before == access.before) {
    access.content = original->content;
    return;
  }

  if (status_of(node.path()) != access.before) {
    access.unstable = true;
  } else if (!access.content) {
    access.content = present_content(node);
  }
  original = &access;
}

void PathTree::change(PathNode& node) {
  if (!std::exchange(node.access.written, true) && has_content(node)) {
    keep_content(node);
  }
}

void PathTree::replace(PathNode& node) {
  change(node);
  node.replaced = true;
}

void PathTree::move_contents(PathNode& from, PathNode& to) {
  from.list();
  for (const FolderEntry& entry : present_listing(from).value_or(std::vector<FolderEntry>())) {
    PathNode& source = touch(from, entry.name);
    PathNode& destination = touch(to, entry.name);
    source.use_content();
    if (source.kind == FileKind::folder) {
      move_contents(source, destination);
    }
    replace(source);
    replace(destination);
  }
}

std::vector<Access> PathTree::take_accesses() {
  std::vector<Access> accesses;
  collect_accesses(top_, accesses);
  std::ranges::sort(accesses, {}, &Access::path);
  return accesses;
}

}  // namespace assay
