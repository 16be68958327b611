// Where a path lies: what counts there, and how a manifest spells it so that another checkout can check it.
#pragma once

#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "cache/rules/evidence.hpp"
#include "jobs/job.hpp"
#include "jobs/tool_patterns.hpp"

namespace assay {

/// How a job came to a path outside the workspace.
struct Approach {
  bool climbed = false;   ///< By `..`.
  bool searched = false;  ///< It tried the same name in the root, and in each folder between.
  bool missing = false;
};

class Places {
 public:
  Places(std::string root, std::vector<std::string> cache_folders, const Environment& caller);

  [[nodiscard]] const std::string& root() const { return root_; }

  /// Of an absolute path that is free of links. The innermost place decides.
  [[nodiscard]] Zone zone_of(std::string_view path) const;

  /// The state of a tool that holds this absolute path, or nothing.
  [[nodiscard]] std::string_view tool_state_holding(std::string_view path) const;

  /// Whether tools make this folder on the way to their state.
  [[nodiscard]] bool is_way_to_tool_state(std::string_view path) const;

  /// Whether the `cache.ignore` of a job in `dir` covers this absolute path.
  [[nodiscard]] bool is_excluded(const GlobSet& ignore, std::string_view dir, std::string_view path) const;

  /// Whether a path from the root is one of our own, or git's, which no glob matches.
  [[nodiscard]] bool is_hidden_from_globs(std::string_view path) const;

  /// Whether it is the workspace, the home folder or the temporary folder, or lies above one: there by definition.
  [[nodiscard]] bool is_given_folder(std::string_view path) const;

  /// Tools are found by their absolute place: in the system's folders, beside `PATH`, or in a dot folder.
  [[nodiscard]] bool is_installed(std::string_view path) const;

  /// The portable paths for an absolute one outside the workspace. Programs make paths absolute before they use them,
  /// so we often cannot tell `/data` from `../../data`. Then there are two, and both must hold.
  [[nodiscard]] std::vector<std::string> portable_paths(std::string_view path, Approach approach) const;

  /// The one portable path for something that is found by its absolute place.
  [[nodiscard]] std::string fixed_portable_path(std::string_view path) const;

  /// From the root, with `..` where needed.
  [[nodiscard]] std::string from_root(std::string_view path) const;

  /// The deepest folder that holds both the root and `path`.
  [[nodiscard]] std::string_view common_ancestor(std::string_view path) const;

  /// For a portable path. One with `upwards_mark` gives its first place.
  [[nodiscard]] std::string absolute(std::string_view portable) const;

  [[nodiscard]] std::optional<std::string_view> from_home(std::string_view path) const;

 private:
  struct Layout {
    std::vector<std::pair<std::string, Zone>> zones;  ///< Longest first.
    std::vector<std::string> installations;
    std::optional<ToolState> tool_state;
  };

  /// Drawn on first use, since a warm run has no need of it.
  [[nodiscard]] const Layout& layout() const;
  [[nodiscard]] Layout find_layout() const;
  [[nodiscard]] bool is_beside_workspace(std::string_view path) const;

  std::string root_;
  std::vector<std::string> cache_folders_;
  std::string home_;
  std::string temporary_;
  const Environment& caller_;
  mutable std::once_flag laid_out_;
  mutable Layout layout_;
};

}  // namespace assay
