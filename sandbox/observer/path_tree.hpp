// Every path that the job has touched, with what we knew of it at first and what we believe of it now.
//
// We hear of a call before it runs, and never learn its result. So nothing is assumed of a path that the job has tried
// to write: it is looked at afresh at each touch, and so is a missing one. All others are looked at once.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sandbox/observation.hpp"

namespace assay {

struct PathNode {
  Access access;
  PathNode* parent = nullptr;                                      ///< The top is its own parent.
  std::map<std::string_view, std::unique_ptr<PathNode>> children;  ///< The keys point into the children's paths.

  FileKind kind = FileKind::missing;  ///< At the latest touch, as are the next two.
  bool as_before = true;
  std::string target;  ///< Of a link.

  bool replaced = false;      ///< The job has tried to put something else here, or nothing.
  bool virtual_file = false;  ///< The kernel's own, or a device: never read, and not reported.
  bool content_kept = false;  ///< `access.content` dates from before the job's next change under any name.
  bool in_workspace = false;
  std::vector<pid_t> listers;  ///< The latest processes that have listed it.

  [[nodiscard]] const std::string& path() const { return access.path; }

  /// Whether something may be here when the call runs. Another thread's call may be about to put it here.
  [[nodiscard]] bool may_exist() const { return kind != FileKind::missing || access.written; }

  /// The job learns of what is here.
  void consult();

  /// The job may come by the bytes that are here.
  void use_content();

  /// The job learns what the folder holds.
  void list();
};

/// Asked now and then while a large file is hashed. If it says so, the file's content stays absent.
using GiveUp = std::function<bool()>;

class PathTree {
 public:
  PathTree(const std::string& workspace, GiveUp give_up);

  PathNode& top() { return top_; }

  /// Up to date, and not yet consulted.
  PathNode& touch(PathNode& folder, std::string_view name);

  /// The job is about to alter it in place.
  void change(PathNode& node);

  /// The job is about to empty it and write it anew.
  void overwrite(PathNode& node);

  /// The job is about to give it a further name.
  void add_name(PathNode& node);

  /// The job is about to put something else in its place, or nothing.
  void replace(PathNode& node);

  /// The job is about to move a folder, and with it all that it holds.
  void move_contents(PathNode& from, PathNode& to);

  /// Sorted by path. The tree is spent afterwards.
  std::vector<Access> take_accesses();

 private:
  /// A file, under all its hard links. A write, link or removal under one name moves the change time of the others.
  struct Inode {
    std::vector<PathNode*> names;  ///< Those that were touched before it was `written`.
    bool written = false;          ///< Under some name.
    bool altered = false;          ///< In place.
  };

  Inode& inode_of(const PathNode& node);
  void look_first(PathNode& node);
  void keep_content(PathNode& node);
  void write(PathNode& node);

  std::string workspace_;
  GiveUp give_up_;
  PathNode top_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, Inode> inodes_;  ///< By device and number.
};

}  // namespace assay
