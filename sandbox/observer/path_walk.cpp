#include "sandbox/observer/path_walk.hpp"

#include <unistd.h>

#include <algorithm>
#include <climits>

#include "sandbox/observer/tracee.hpp"
#include "support/error.hpp"
#include "support/paths.hpp"

namespace assay {
namespace {

/// Takes the first part off the path, with the slashes around it. Empty at the end.
std::string_view take_path_part(std::string_view& path) {
  const auto skip_slashes = [&] { path.remove_prefix(std::min(path.find_first_not_of('/'), path.size())); };
  skip_slashes();
  const std::string_view part = path.substr(0, path.find('/'));
  path.remove_prefix(part.size());
  skip_slashes();
  return part;
}

/// Whether this path from /proc is one of the links that lead from a process to its files.
bool is_process_link(std::string_view path) {
  const std::string_view name = file_name(path);
  const std::string_view folder = parent_path(path);
  const auto is_number = [](std::string_view part) { return !part.empty() && part[0] >= '0' && part[0] <= '9'; };
  return name == "cwd" || name == "root" || name == "exe" ? is_number(file_name(folder))
                                                          : file_name(folder) == "fd" && is_number(name);
}

class PathWalk {
 public:
  PathWalk(PathTree& tree, const PathRequest& request) : tree_(tree), request_(request), top_(&tree.top()) {}

  PathNode* run() {
    const bool slash_follows = request_.follow == FollowLink::no && request_.path.ends_with('/');
    const bool follow = request_.follow == FollowLink::yes || slash_follows;
    if (request_.path.starts_with('/') && !request_.confined) {
      return walk(top_, request_.path, follow);
    }
    return walk_from(descriptor_link(request_.thread, request_.folder), request_.path, follow);
  }

 private:
  /// From where a link in /proc leads, which is the file itself even if that is a link.
  PathNode* walk_from(const std::string& link, std::string_view path, bool follow) {
    const auto base = path_behind(link);
    if (!base) {
      if (has_part(path, "..")) {
        throw Error("it follows a path out of a deleted folder");
      }
      return nullptr;
    }

    climbing_ = false;
    if (const auto inner = path_below("/proc", *base)) {
      return walk_through_proc(fmt::format("{}/{}", *inner, path), follow);
    }

    PathNode* start = walk(&tree_.top(), *base, false);
    top_ = request_.confined ? start : top_;
    climbing_ = start != nullptr && start->access.climbed && !start->in_workspace;
    return walk(start, path, follow);
  }

  PathNode* walk(PathNode* node, std::string_view path, bool follow) {
    for (std::string_view name; node != nullptr && !(name = take_path_part(path)).empty();) {
      node->consult();

      // A walk goes on below a missing folder: that may be there when the call runs, and else the whole path is what
      // the job found missing.
      const bool leads_on = node->kind == FileKind::folder || (node->kind == FileKind::missing && name != "..");
      node->access.named = node->access.named || !leads_on || name == "..";
      if (!leads_on || name.size() > NAME_MAX) {
        return nullptr;
      }

      if (node == &tree_.top() && name == "proc") {
        return walk_through_proc(path, follow);
      }
      node = &step(*node, name);
      if (node->kind == FileKind::link && (follow || !path.empty())) {
        return walk_through_link(*node, path, follow);
      }
    }
    return node;
  }

  PathNode& step(PathNode& folder, std::string_view name) {
    PathNode* next = &folder;
    if (name == "..") {
      next = &folder == top_ ? top_ : folder.parent;
      climbing_ = climbing_ || (folder.in_workspace && !next->in_workspace);
    } else if (name != ".") {
      next = &tree_.touch(folder, name);
    }
    next->access.climbed = next->access.climbed || climbing_;
    return *next;
  }

  PathNode* walk_through_link(PathNode& link, std::string_view rest, bool follow) {
    link.consult();
    if (--links_left_ < 0) {
      return nullptr;
    }

    const bool absolute = link.target.starts_with('/');
    climbing_ = climbing_ && !absolute;
    return walk(absolute ? top_ : link.parent, join_path(link.target, rest), follow);
  }

  /// /proc looks different to each process and changes all the time, so it has no place in the tree.
  PathNode* walk_through_proc(std::string_view path, bool follow) {
    if (request_.thread == 0) {
      return &tree_.top();
    }

    std::string inner;
    for (std::string_view name; !(name = take_path_part(path)).empty();) {
      if (inner.empty() && name == "..") {
        return walk(&tree_.top(), path, follow);
      }

      const bool own = inner.empty() && (name == "self" || name == "thread-self");
      inner = normal_path(join_path(inner, own ? std::to_string(request_.thread) : name));
      if (is_process_link(inner) && (follow || !path.empty())) {
        // What we may not follow, such as another user's process, the job may not either.
        const std::string link = "/proc/" + inner;
        return --links_left_ >= 0 && ::access(link.c_str(), F_OK) == 0 ? walk_from(link, path, follow) : nullptr;
      }
    }
    return nullptr;
  }

  PathTree& tree_;
  const PathRequest& request_;
  PathNode* top_;
  int links_left_ = 40;  ///< As in the kernel.
  bool climbing_ = false;
};

}  // namespace

PathNode* walk_path(PathTree& tree, const PathRequest& request) {
  PathNode* end = PathWalk(tree, request).run();
  if (end != nullptr) {
    end->access.named = true;
    end->parent->access.named = end->parent->access.named || request.creating;
  }
  return end;
}

}  // namespace assay
