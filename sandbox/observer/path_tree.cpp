#include "sandbox/observer/path_tree.hpp"

#include <algorithm>
#include <climits>
#include <thread>

#include "sandbox/content_digest.hpp"
#include "support/descriptor.hpp"
#include "support/error.hpp"
#include "support/paths.hpp"

namespace assay {
namespace {

/// A fresh file has to be hashed before the job goes on. For a large one, it is quicker to wait until it has aged.
constexpr std::uint64_t large_file_bytes = 64 << 20;
constexpr auto time_to_age = std::chrono::milliseconds(25);

bool has_content(const PathNode& node) {
  const FileKind kind = node.access.before.kind;
  return !node.virtual_file && (kind == FileKind::file || kind == FileKind::link);
}

/// Absent if it cannot be read.
std::optional<Digest> present_content(const PathNode& node, const GiveUp& give_up) {
  constexpr std::size_t bytes_between_questions = 4 << 20;
  std::size_t unasked = 0;
  const Tap ask = [&](std::string_view piece) {
    const std::size_t total = unasked + piece.size();
    unasked = total % bytes_between_questions;
    if (total >= bytes_between_questions && give_up()) {
      throw Error("the job is being ended");
    }
  };

  try {
    return node.kind == FileKind::link ? sha256(node.target)
                                       : content_digest(node.path(), {.kind = FileKind::file}, ask);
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

bool is_same_but_for_change_time(FileStatus now, const FileStatus& before) {
  now.changed_ns = before.changed_ns;
  return now == before;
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

PathTree::PathTree(const std::string& workspace, GiveUp give_up) : workspace_(workspace), give_up_(std::move(give_up)) {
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

PathTree::Inode& PathTree::inode_of(const PathNode& node) {
  return inodes_[{node.access.before.device, node.access.before.inode}];
}

void PathTree::look_first(PathNode& node) {
  std::int64_t now = wall_clock_ns();
  node.access.before = status_of(node.path());
  if (node.access.before.size > large_file_bytes && node.access.before.is_fresh(now)) {
    std::this_thread::sleep_for(time_to_age);
    now = wall_clock_ns();
    node.access.before = status_of(node.path());
  }

  believe(node, node.access.before);
  if (!has_content(node)) {
    return;
  }

  // Once the job has written the file under another name, its change time can move again without our hearing of it.
  Inode& inode = inode_of(node);
  node.content_kept = inode.written;
  if (inode.written || node.access.before.is_fresh(now)) {
    node.access.content = present_content(node, give_up_);
  }
  if (!inode.written) {
    inode.names.push_back(&node);
  }
}

/// Before the job's first write under this name.
void PathTree::keep_content(PathNode& node) {
  Inode& inode = inode_of(node);
  if (std::exchange(inode.written, true)) {
    const bool is_explained = inode.altered || is_same_but_for_change_time(status_of(node.path()), node.access.before);
    node.content_kept = node.content_kept && is_explained;
  }

  std::optional<Digest> content;
  for (PathNode* name : std::exchange(inode.names, {})) {
    Access& access = name->access;
    name->content_kept = status_of(name->path()) == access.before;
    if (name->content_kept && !access.content) {
      content = content ? content : present_content(*name, give_up_);
      access.content = content;
    }
  }

  node.access.unstable = node.access.unstable || !node.content_kept;
}

void PathTree::write(PathNode& node) {
  if (!std::exchange(node.access.written, true) && has_content(node)) {
    keep_content(node);
  }
}

void PathTree::change(PathNode& node) {
  write(node);
  if (has_content(node)) {
    inode_of(node).altered = true;
  }
}

void PathTree::overwrite(PathNode& node) {
  change(node);
  node.replaced = true;
}

void PathTree::add_name(PathNode& node) {
  write(node);
}

void PathTree::replace(PathNode& node) {
  write(node);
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
