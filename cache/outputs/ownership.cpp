#include "cache/outputs/ownership.hpp"

#include <algorithm>

#include "support/paths.hpp"

namespace assay {

std::vector<bool> Ownership::may_remove(const std::vector<const Seen*>& files) {
  if (files.empty()) {
    return {};
  }

  std::vector<std::string> paths;
  paths.reserve(files.size());
  for (const Seen* file : files) {
    paths.push_back(file->path);
  }
  const std::vector<GitStanding> standings = subject_.context.git.standing_of(paths);

  std::vector<bool> verdicts(files.size());
  for (std::size_t at = 0; at < files.size(); ++at) {
    const Seen& file = *files[at];
    if (standings[at] == GitStanding::tracked || file_name(file.path) == ".git") {
      continue;
    }

    const bool is_disposable = standings[at] == GitStanding::ignored && subject_.is_declared_output(file.path) &&
                               !lies_in_another_repository(file.path);
    verdicts[at] =
        is_disposable ||
        was_left_by_job(file.path, file.is_read ? file.state : subject_.disk.look(file.path, file.status).state);
  }
  return verdicts;
}

/// Such as a work tree for published pages in `dist`. Our repository ignores its files, and it may well track them.
bool Ownership::lies_in_another_repository(std::string_view path) {
  const std::string_view folder = parent_path(path);
  if (folder.empty()) {
    return false;
  }

  if (const auto known = repositories_.find(folder); known != repositories_.end()) {
    return known->second;
  }
  const bool found = subject_.disk.status(join_path(folder, ".git")).exists() || lies_in_another_repository(folder);
  return repositories_.emplace(folder, found).first->second;
}

bool Ownership::was_left_by_job(const std::string& path, const FileState& state) {
  CacheStore& store = subject_.context.store;
  if (!unread_entries_) {
    unread_entries_ = store.heads(subject_.job.name);
    std::ranges::reverse(*unread_entries_);
  }

  const Digest wanted = sha256(encode(path, state));
  for (; !left_files_.contains(wanted) && !unread_entries_->empty(); unread_entries_->pop_back()) {
    for (const Output& output : store.entry(unread_entries_->back().id).value_or(Entry()).outputs) {
      left_files_.insert(sha256(encode(output.path, output.state)));
    }
  }
  return left_files_.contains(wanted);
}

}  // namespace assay
