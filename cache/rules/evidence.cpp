#include "cache/rules/evidence.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "jobs/glob.hpp"
#include "support/paths.hpp"

namespace assay {

std::optional<FileState> Touch::state_before() const {
  if (effect == Effect::none && now.is_read && !access.content) {
    return now.state;
  }
  if (has_content(access.before.kind) && !access.content) {
    return std::nullopt;
  }
  return state_of(path(), access.before, access.content.value_or(Digest()));
}

bool Touch::holds_the_same() const {
  return now.is_read && state_before() == now.state;
}

const Touch* Evidence::find(std::string_view absolute_path) const {
  const auto found =
      std::ranges::partition_point(touches, [&](const Touch& at) { return at.access.path < absolute_path; });
  return found != touches.end() && found->access.path == absolute_path ? &*found : nullptr;
}

const Touch* Evidence::parent_of(const Touch& touch) const {
  return touch.access.path == "/" ? nullptr : find(parent_path(touch.access.path));
}

std::string Evidence::advice_to_list(std::string_view list, const Touch& touch) const {
  std::string glob;
  for (const char letter : touch.shown()) {
    if (std::string_view("*?[]{}!\\").find(letter) != std::string_view::npos) {
      glob += '\\';
    }
    glob.append(letter == '\'' ? 2 : 1, letter);
  }

  const bool is_fixed = touch.portable_paths.front().starts_with('/');
  return fmt::format("add `{}: ['{}']` to its cache", list, is_fixed ? glob : glob_seen_from(job_dir, glob));
}

std::unordered_set<std::string_view> folders_holding_changes(const Evidence& evidence) {
  std::unordered_set<std::string_view> folders;
  for (const Touch& touch : evidence.touches) {
    if (touch.in_workspace() && touch.effect == Touch::Effect::changed) {
      for (auto at = parent_path(touch.path()); !at.empty() && folders.insert(at).second;) {
        at = parent_path(at);
      }
    }
  }
  return folders;
}

}  // namespace assay
