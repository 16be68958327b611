#include "jobs/workspace.hpp"

#include <algorithm>
#include <cstdlib>

#include "jobs/config/job_reader.hpp"
#include "jobs/config/linking.hpp"
#include "jobs/config/matrix.hpp"
#include "jobs/config/output_rules.hpp"
#include "jobs/config/shared_rules.hpp"
#include "jobs/config/templates.hpp"
#include "jobs/packages/discovery.hpp"
#include "jobs/selection.hpp"
#include "jobs/syntax/sections.hpp"
#include "support/error.hpp"
#include "support/file_status.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

std::string only_config_file(const std::string& root) {
  const std::vector<std::string> names = config_files_in(root);
  if (names.empty()) {
    throw UsageError("{} holds no assay.yml; `assay init` writes one", printable(root));
  }
  if (names.size() > 1) {
    throw UsageError("{} holds both {} and {}; keep one of them", printable(root), names[0], names[1]);
  }
  return names.front();
}

std::string read_cache_dir(const Value& value, const std::string& root) {
  std::string dir = value.text().value_or(CacheSettings().dir);
  if (const char* home = std::getenv("HOME"); home != nullptr && (dir == "~" || dir.starts_with("~/"))) {
    dir.replace(0, 1, home);
  }

  dir = normal_path(dir);
  if (is_within(normal_path(join_path(root, dir)), root)) {
    value.reject("the cache folder cannot hold the workspace", "give it a folder of its own");
    return CacheSettings().dir;
  }
  return dir;
}

CacheSettings read_cache_settings(const Value& section, const std::string& root) {
  section.allow(cache_setting_keys);

  CacheSettings settings;
  if (const Value dir = section["dir"]) {
    settings.dir = read_cache_dir(dir, root);
  }
  settings.max_size = section["max_size"].size().value_or(settings.max_size);
  settings.max_entries = section["max_entries"].number(positive_bounds).value_or(settings.max_entries);
  settings.max_glob_files = section["max_glob_files"].number(positive_bounds).value_or(settings.max_glob_files);
  return settings;
}

std::vector<JobIndex> read_defaults(const Value& list, const std::vector<Job>& jobs) {
  std::vector<bool> is_default(jobs.size());
  if (list) {
    const JobNames names(jobs);
    for (const Value& item : list.items()) {
      const std::vector<JobIndex> meant = names.meant_by(item.text().value_or(""));
      if (meant.empty()) {
        reject_job_name(item, names);
      }
      std::ranges::for_each(meant, [&](JobIndex job) { is_default[job] = true; });
    }
  }

  const std::vector<bool> endless = only_services(jobs);
  std::vector<JobIndex> defaults;
  for (JobIndex job = 0; job < jobs.size(); ++job) {
    if (list ? is_default[job] : !endless[job]) {
      defaults.push_back(job);
    }
  }
  return defaults;
}

Profile read_profile(const Value& section, Manifests& manifests) {
  section.allow(profile_keys);

  Profile profile;
  profile.executor = section["executor"].choice(executor_names).value_or(profile.executor);
  profile.image = section["image"].text().value_or("");
  profile.pass_env = read_variable_patterns(section["pass_env"], Exclusions::refused);
  profile.tools = read_commands(section["tools"]);
  profile.checks = link_jobs(expand_matrices(read_jobs(section["checks"], check_keys, manifests)), {});

  if (profile.executor == "docker" && !section["image"]) {
    section["executor"].reject("the docker executor needs an `image`", "add one beside it");
  } else if (profile.executor != "docker" && section["image"]) {
    section["image"].reject_key("only the docker executor takes an `image`", "add `executor: docker`");
  }
  if (profile.checks.empty()) {
    section.reject_key(fmt::format("the profile {} has no checks", in_ticks(section.key())),
                       "it would pass whatever the tree held; add some under `checks`");
  }
  return profile;
}

void read_workspace_jobs(Workspace& workspace, const Value& top, Manifests& manifests) {
  std::vector<Draft> drafts = read_jobs(top["jobs"], job_keys, manifests);

  if (const Value packages = top["packages"]) {
    packages.allow(package_keys);
    workspace.packages = read_packages(packages, manifests);
    apply_templates(packages["jobs"], workspace.packages, manifests, drafts);
  }

  add_shared_cache_rules(top["cache"], drafts);
  drafts = expand_matrices(std::move(drafts));
  check_outputs(drafts, workspace);
  workspace.jobs = link_jobs(std::move(drafts), workspace.packages);
  workspace.defaults = read_defaults(top["default"], workspace.jobs);
}

}  // namespace

std::vector<std::string> config_files_in(const std::string& folder) {
  std::vector<std::string> names;
  for (const std::string_view name : config_file_names) {
    const FileKind kind = status_of(join_path(folder, name)).kind;
    if (kind != FileKind::missing && kind != FileKind::denied) {
      names.emplace_back(name);
    }
  }
  return names;
}

std::string find_workspace_root(const std::string& folder) {
  const std::string start = real_path(folder);
  for (std::string root = start;; root = std::string(parent_path(root))) {
    if (!config_files_in(root).empty()) {
      return root;
    }
    if (root == "/") {
      throw UsageError("there is no assay.yml in or above {}; `assay init` writes one", printable(start));
    }
  }
}

Workspace load_workspace(const std::string& root) {
  Workspace workspace{.root = root, .config_file = only_config_file(root)};

  Mistakes mistakes;
  Manifests manifests(root, mistakes);
  const Document document = read_document(root, workspace.config_file, Dialect::strict, mistakes);
  const Value top(document, mistakes);
  top.allow(top_keys);

  if (const Value version = top["version"]; version && version.typed() != "1") {
    version.reject_type("1", "another version needs a newer Assay");
  }
  workspace.cache = read_cache_settings(top["cache"], root);
  read_workspace_jobs(workspace, top, manifests);
  for (const Value& profile : top["profiles"].entries()) {
    workspace.profiles.emplace(profile.key(), read_profile(profile, manifests));
  }

  mistakes.throw_if_any();
  return workspace;
}

}  // namespace assay
