#include "orchestrator/watch/scope.hpp"

#include <algorithm>
#include <array>

#include "cache/options.hpp"
#include "cache/stored.hpp"
#include "support/diagnostics.hpp"
#include "support/error.hpp"
#include "support/paths.hpp"

namespace assay {
namespace {

/// Folders that no one edits, whatever git says of them, and the files that editors keep beside the real one.
bool has_unwatched_name(std::string_view path) {
  static constexpr std::array<std::string_view, 13> names{
      ".git",   ".assay", ".assay-*", "node_modules", "__pycache__", "*~",         ".*.sw*p",
      ".*.swo", ".*.swx", "4913",     ".#*",          "#*#",         "*___jb_*___"};
  return std::ranges::any_of(names, [&](std::string_view name) { return name_matches(name, file_name(path)); });
}

/// Whether a glob names the folder, or something in it, without a wildcard.
bool leads_into(const GlobSet& globs, std::string_view folder) {
  return std::ranges::any_of(globs.globs(), [&](const Glob& glob) {
    const auto starts_inside = [&](const Glob::Alternative& choice) { return is_within(folder, choice.base); };
    return !glob.excludes() && std::ranges::any_of(glob.alternatives(), starts_inside);
  });
}

}  // namespace

WatchScope::WatchScope(Workspace workspace, Plan plan) : git_(workspace.root) {
  replace(std::move(workspace), std::move(plan));

  Plan whole = plan_;
  whole.roles.assign(whole.jobs.size(), Role::needed);
  learn_from(whole);
}

void WatchScope::replace(Workspace workspace, Plan plan) {
  workspace_ = std::move(workspace);
  plan_ = std::move(plan);
  cache_folder_ = cache_folder(workspace_);
}

void WatchScope::learn_from(const Plan& round) {
  try {
    const auto store = open_store(workspace_, StoreAccess::read_only);
    for (JobIndex index = 0; index < round.jobs.size(); ++index) {
      const Job& job = round.jobs[index];
      if (!job.cache || round.roles[index] == Role::left_out) {
        continue;
      }

      std::vector<std::string> paths = observed_inputs(*store, job);
      std::erase_if(paths, [](const std::string& path) { return has_part(path, "node_modules"); });
      read_.insert(paths.begin(), paths.end());
      observed_[job.name] = std::move(paths);
      std::ranges::copy(recorded_outputs(*store, job), std::inserter(written_, written_.end()));
    }
  } catch (const Error& error) {
    diagnose("watching without the cache's records: {}", error.what());
  }
}

bool WatchScope::any_cached_job(const std::function<bool(const CacheRules&)>& accepts) const {
  return std::ranges::any_of(plan_.jobs, [&](const Job& job) { return job.cache && accepts(*job.cache); });
}

bool WatchScope::is_never_source(const std::string& path) const {
  const auto owns = [&](const Job& job) { return job.cache && job.cache->outputs && job.cache->outputs->covers(path); };
  return has_unwatched_name(path) || is_within(cache_folder_, join_path(workspace_.root, path)) ||
         std::ranges::any_of(workspace_.jobs, owns);
}

bool WatchScope::is_input(const std::string& path) const {
  return read_.contains(path) || any_cached_job([&](const CacheRules& rules) { return rules.inputs.covers(path); });
}

std::vector<bool> WatchScope::enters(const std::vector<std::string>& folders) {
  std::vector<std::string> questions;
  std::ranges::transform(folders, std::back_inserter(questions), [](const std::string& path) { return path + '/'; });
  const std::vector<GitStanding> standings = git_.standing_of(questions);

  std::vector<bool> entered;
  for (std::size_t at = 0; at < folders.size(); ++at) {
    const auto has_inputs_there = [&](const CacheRules& rules) {
      return leads_into(rules.inputs, folders[at]) || rules.inputs.covers(folders[at]);
    };
    entered.push_back(!is_never_source(folders[at]) &&
                      (standings[at] != GitStanding::ignored || any_cached_job(has_inputs_there)));
  }
  return entered;
}

std::vector<PathRole> WatchScope::roles_of(const std::vector<std::string>& files) {
  const std::vector<GitStanding> standings = git_.standing_of(files);
  std::vector<PathRole> roles;

  for (std::size_t at = 0; at < files.size(); ++at) {
    const std::string& path = files[at];
    if (is_never_source(path) || written_.contains(path)) {
      roles.push_back(PathRole::none);
    } else if (standings[at] == GitStanding::tracked || path == workspace_.config_file) {
      roles.push_back(PathRole::tracked);
    } else if (standings[at] == GitStanding::ignored) {
      roles.push_back(is_input(path) ? PathRole::scratch : PathRole::none);
    } else if (any_cached_job([&](const CacheRules& rules) { return rules.ignore.covers(path); })) {
      roles.push_back(PathRole::scratch);
    } else {
      roles.push_back(is_input(path) ? PathRole::input : PathRole::unknown);
    }
  }
  return roles;
}

std::vector<bool> WatchScope::affected_by(const Changes& changes) const {
  const auto paths_of = [&](const Job& job) {
    const auto found = observed_.find(job.name);
    return found == observed_.end() ? std::vector<std::string>() : found->second;
  };
  return affected_jobs(plan_, workspace_.packages, changes, {paths_of, [](const Job& /*job*/) { return true; }});
}

}  // namespace assay
