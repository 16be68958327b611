#include "cache/footprint/siblings.hpp"

#include "support/paths.hpp"

namespace assay {

bool Siblings::made(const std::string& path) {
  if (const auto known = answers_.find(path); known != answers_.end()) {
    return known->second;
  }
  const bool answer = is_in_workspace(path) && !has_part(path, ".git") && work_out(path);
  return answers_.emplace(path, answer).first->second;
}

bool Siblings::made_itself(const std::string& path, const FileStatus& status) const {
  return scope_.context.makers.is_siblings(scope_.index, path) || is_being_made(path, status);
}

bool Siblings::work_out(const std::string& path) {
  CacheContext& context = scope_.context;
  const FileStatus status = scope_.disk.status(path);
  if (!made_itself(path, status)) {
    return false;
  }
  if (status.kind != FileKind::folder) {
    return true;
  }

  return std::ranges::all_of(scope_.entries_that_count(context.places.absolute(path), scope_.disk.list(path)),
                             [&](const FolderEntry& entry) {
                               const std::string below = join_path(path, entry.name);
                               return scope_.holds_only_tool_state(below) || made(below);
                             });
}

/// A sibling that still runs has no footprint yet. What it makes is new, or gone again, and is no source.
bool Siblings::is_being_made(const std::string& path, const FileStatus& status) const {
  CacheContext& context = scope_.context;
  const auto since = context.makers.siblings_active_since(scope_.index);
  if (!since ||
      (status.exists() && (status.changed_ns <= *since || birth_time_ns(path, scope_.disk.root()) <= *since))) {
    return false;
  }

  const GitStanding standing = context.git.standing_of({status.kind == FileKind::folder ? path + '/' : path}).front();
  if (standing != GitStanding::untracked) {
    return standing == GitStanding::ignored;
  }
  const Job* owner = context.conflicts.declared_owner(path);
  return owner != nullptr && !context.makers.needs(scope_.index, owner->name);
}

}  // namespace assay
