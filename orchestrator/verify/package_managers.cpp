#include "orchestrator/verify/package_managers.hpp"

#include <algorithm>

#include "support/diagnostics.hpp"
#include "support/encoding.hpp"
#include "support/file_status.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

using NamePatterns = std::vector<std::string_view>;

struct PackageManager {
  std::string_view folder;  ///< Its part of a store.
  NamePatterns inputs;
  std::string_view only_with;  ///< A file that shows it is in use, where its variables would disturb another manager.
  std::string_view not_with;
  std::vector<std::string> variables;  ///< Each names its folder.
  Environment settings;
  NamePatterns not_downloads;  ///< In its folder.
};

const std::vector<PackageManager>& package_managers() {
  // A packed package is an input because a manager finds it in the store by the lockfile's hash, without a look at the
  // file: after a change to it, a warm install would pass where a cold one fails.
  static const std::vector<PackageManager> managers{
      {.folder = "npm",
       .inputs = {"package.json", "package-lock.json", "npm-shrinkwrap.json", ".npmrc", "*.tgz", "*.tar.gz", "*.tar"},
       .variables = {"npm_config_cache"},
       .not_downloads = {"_npx", "_logs"}},
      {.folder = "pnpm",
       .inputs = {"pnpm-lock.yaml", "pnpm-workspace.yaml", ".pnpmfile.*", "package.yaml", "package.json5"},
       .only_with = "pnpm-lock.yaml",
       .variables = {"npm_config_store_dir", "pnpm_config_store_dir"},
       .settings = {{"npm_config_side_effects_cache", "false"}, {"pnpm_config_side_effects_cache", "false"}}},
      {.folder = "yarn",
       .inputs = {"yarn.lock", ".yarnrc.yml"},
       .only_with = "yarn.lock",
       .variables = {"YARN_GLOBAL_FOLDER"},
       .not_downloads = {"node_modules", "package.json", "yarn.lock"}},
      {.folder = "yarn-classic",
       .inputs = {".yarnrc"},
       .only_with = "yarn.lock",
       .not_with = ".yarnrc.yml",
       .variables = {"YARN_CACHE_FOLDER"}},
      {.folder = "pip",
       .inputs = {"*requirements*.txt", "*constraints*.txt", "pyproject.toml", "setup.cfg", "setup.py", "pylock*.toml",
                  "Pipfile", "Pipfile.lock", "pip.conf", "*.whl"},
       .variables = {"PIP_CACHE_DIR"},
       .not_downloads = {"wheels"}},
      {.folder = "uv",
       .inputs = {"uv.lock", "uv.toml"},
       .variables = {"UV_CACHE_DIR"},
       .not_downloads = {"environments-*", "builds-*"}},
  };
  return managers;
}

bool matches_any_name(const NamePatterns& patterns, std::string_view name) {
  return std::ranges::any_of(patterns, [&](std::string_view pattern) { return name_matches(pattern, name); });
}

bool is_dependency_input(const TreeEntry& entry) {
  const std::string_view name = file_name(entry.path);
  const bool in_requirements = name.ends_with(".txt") && file_name(parent_path(entry.path)) == "requirements";
  const auto reads_it = [&](const PackageManager& manager) { return matches_any_name(manager.inputs, name); };

  return (entry.kind == TreeEntry::Kind::gitlink || in_requirements ||
          std::ranges::any_of(package_managers(), reads_it)) &&
         !has_part(entry.path, "node_modules");
}

bool is_manager_in_use(const PackageManager& manager, const std::vector<TreeEntry>& entries) {
  const auto is_committed = [&](std::string_view name) {
    return std::ranges::any_of(
        entries, [&](const TreeEntry& entry) { return file_name(entry.path) == name && is_dependency_input(entry); });
  };
  return manager.only_with.empty() || (is_committed(manager.only_with) && !is_committed(manager.not_with));
}

}  // namespace

Digest dependency_fingerprint(const std::vector<TreeEntry>& entries) {
  Sha256 digest;
  for (const TreeEntry& entry : entries) {
    if (is_dependency_input(entry)) {
      digest.add(encode(entry.path, entry.kind, entry.object));
    }
  }
  return digest.finish();
}

void refuse_linked_dependency_inputs(const std::vector<TreeEntry>& entries) {
  for (const TreeEntry& entry : entries) {
    if (entry.kind == TreeEntry::Kind::link && is_dependency_input(entry)) {
      throw UsageError("{} is a symlink, so it cannot be part of a download store's key; commit the file itself",
                       printable(entry.path));
    }
  }
}

Environment point_managers_at(const std::string& store, const std::vector<TreeEntry>& entries) {
  Environment variables;
  for (const PackageManager& manager : package_managers()) {
    if (is_manager_in_use(manager, entries)) {
      const std::string folder = join_path(store, manager.folder);
      make_folders(folder, 0700);

      variables.insert(manager.settings.begin(), manager.settings.end());
      for (const std::string& name : manager.variables) {
        variables[name] = folder;
      }
    }
  }
  return variables;
}

void keep_only_downloads(const std::string& store) {
  for (const PackageManager& manager : package_managers()) {
    const std::string folder = join_path(store, manager.folder);
    if (status_of(folder).kind != FileKind::folder) {
      continue;
    }

    try {
      for (const FolderEntry& entry : list_folder(folder)) {
        if (matches_any_name(manager.not_downloads, entry.name)) {
          remove_tree(join_path(folder, entry.name));
        }
      }
    } catch (const Error& error) {
      diagnose("{}", error.what());
    }
  }
}

}  // namespace assay
