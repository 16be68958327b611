#include "orchestrator/select/changes.hpp"

#include <algorithm>
#include <array>
#include <unordered_set>

#include "jobs/job_names.hpp"
#include "support/paths.hpp"

namespace assay {
namespace {

/// The names of the packages that changed, or depend on one that did. A package with no build of its own, whose
/// sources others import, is in nobody's `needs`.
std::unordered_set<std::string_view> affected_packages(const std::vector<Package>& packages, const Changes& changes) {
  std::vector<std::vector<std::size_t>> dependents(packages.size());
  std::vector<std::size_t> reached;
  for (std::size_t package = 0; package < packages.size(); ++package) {
    for (const std::size_t dependency : packages[package].dependencies) {
      dependents[dependency].push_back(package);
    }
    if (changes.touch_folder(packages[package].dir)) {
      reached.push_back(package);
    }
  }

  std::unordered_set<std::string_view> names;
  while (!reached.empty()) {
    const std::size_t package = reached.back();
    reached.pop_back();
    if (names.insert(packages[package].name).second) {
      reached.insert(reached.end(), dependents[package].begin(), dependents[package].end());
    }
  }
  return names;
}

bool touches_own_files(const Job& job, const Changes& changes, const JobRecords& records) {
  if (changes.touch_folder(job.dir) || (job.cache && changes.touch_globs(job.cache->inputs))) {
    return true;
  }
  if (job.cache && !changes.paths().empty() && changes.touch_observed(records.paths_of(job))) {
    return true;
  }
  return changes.has_unowned() && (!job.cache || (job.cache->observe && !records.is_current(job)));
}

}  // namespace

void Changes::add_edit(const std::string& path) {
  paths_.insert(path);
}

void Changes::add_entry(const std::string& path) {
  add_edit(path);
  listings_.emplace(parent_path(path));
}

void Changes::add_tree(const std::string& path) {
  add_edit(path);
  trees_.insert(path);
}

void Changes::find_unowned(const Workspace& workspace) {
  std::unordered_set<std::string_view> folders;
  std::ranges::for_each(workspace.packages, [&](const Package& package) { folders.insert(package.dir); });
  std::ranges::for_each(workspace.jobs, [&](const Job& job) { folders.insert(job.dir); });

  has_unowned_ = std::ranges::any_of(paths_, [&](std::string_view path) {
    while (!path.empty() && !folders.contains(path)) {
      path = parent_path(path);
    }
    return path.empty();
  });
}

bool Changes::any_within(std::string_view folder, const std::function<bool(std::string_view)>& accepts) const {
  for (auto path = paths_.lower_bound(folder); path != paths_.end() && path->starts_with(folder); ++path) {
    if (is_within(folder, *path) && accepts(*path)) {
      return true;
    }
  }
  return false;
}

bool Changes::in_changed_tree(std::string_view path) const {
  for (; !trees_.empty() && !path.empty() && path != "/"; path = parent_path(path)) {
    if (trees_.contains(path)) {
      return true;
    }
  }
  return false;
}

bool Changes::touch_folder(std::string_view folder) const {
  return in_changed_tree(folder) || any_within(folder, [](std::string_view /*path*/) { return true; });
}

bool Changes::touch_globs(const GlobSet& globs) const {
  const auto is_covered = [&](std::string_view path) {
    return globs.covers(path) || (trees_.contains(path) && globs.may_cover_below(path));
  };

  return std::ranges::any_of(globs.globs(), [&](const Glob& glob) {
    return !glob.excludes() && std::ranges::any_of(glob.alternatives(), [&](const Glob::Alternative& choice) {
      return in_changed_tree(choice.base) || any_within(choice.base, is_covered);
    });
  });
}

bool Changes::touch_observed(const std::vector<std::string>& observed) const {
  return std::ranges::any_of(observed, [&](std::string_view path) {
    const bool was_listed = path.ends_with('/');
    path.remove_suffix(was_listed ? 1 : 0);
    return paths_.contains(path) || in_changed_tree(path) || (was_listed && listings_.contains(path));
  });
}

bool affects_every_job(std::string_view path) {
  static constexpr std::array<std::string_view, 4> workspace_files{"package.json", "pnpm-workspace.yaml", ".npmrc",
                                                                   ".yarnrc.yml"};
  static constexpr std::array<std::string_view, 7> lockfile_endings{
      ".lock", ".lockb", ".lockfile", "-lock.json", "-lock.yaml", "npm-shrinkwrap.json", "go.sum"};

  return std::ranges::find(config_file_names, path) != config_file_names.end() ||
         std::ranges::find(workspace_files, path) != workspace_files.end() ||
         std::ranges::any_of(lockfile_endings, [&](std::string_view ending) { return path.ends_with(ending); });
}

std::vector<bool> affected_jobs(const Plan& plan, const std::vector<Package>& packages, const Changes& changes,
                                const JobRecords& records) {
  const std::unordered_set<std::string_view> changed_packages = affected_packages(packages, changes);
  const auto affects_all = [&](const Package& package) {
    return package.is_needed_by_root && changed_packages.contains(package.name);
  };
  const bool all =
      std::ranges::any_of(changes.paths(), affects_every_job) || std::ranges::any_of(packages, affects_all);
  std::vector<bool> affected;

  for (const Job& job : plan.jobs) {
    const bool by_need = std::ranges::any_of(job.needs, [&](JobIndex need) { return affected[need]; });
    affected.push_back(all || by_need || changed_packages.contains(package_name(job.name)) ||
                       (!job.is_group() && touches_own_files(job, changes, records)));
  }
  return affected;
}

}  // namespace assay
