#include "sandbox/environment.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "jobs/glob.hpp"
#include "jobs/tool_patterns.hpp"
#include "sandbox/program.hpp"
#include "sandbox/secrets.hpp"
#include "support/file_status.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

// clang-format off
constexpr auto withheld_variables = std::to_array<std::string_view>({
    "ASSAY_CACHE_KEY", "ASSAY_SERVE_TOKEN",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_COMMON_DIR", "GIT_CONFIG", "GIT_DIR", "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_INTERNAL_SUPER_PREFIX", "GIT_NAMESPACE", "GIT_NO_REPLACE_OBJECTS",
    "GIT_OBJECT_DIRECTORY", "GIT_PREFIX", "GIT_QUARANTINE_PATH", "GIT_REPLACE_REF_BASE", "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE"});

/// These, and `LC_*`, steer programs in ways that no observed file shows.
constexpr auto keyed_settings = std::to_array<std::string_view>({
    "PATH", "LANG", "LANGUAGE", "TZ", "CI", "NO_COLOR", "FORCE_COLOR", "LD_LIBRARY_PATH", "PYENV_VERSION",
    "RUSTUP_TOOLCHAIN"});

/// These say where tools look. Observation shows that the old place is unchanged, and not that they now look elsewhere.
constexpr auto keyed_places = std::to_array<std::string_view>({
    "XDG_CONFIG_HOME", "XDG_DATA_HOME", "ASDF_DATA_DIR", "CARGO_HOME", "CONDA_PREFIX", "GOPATH", "GOROOT", "GRADLE_USER_HOME", "JAVA_HOME",
    "PYENV_ROOT", "RUSTUP_HOME", "VIRTUAL_ENV", "VOLTA_HOME", "NODE_EXTRA_CA_CERTS", "SSL_CERT_DIR", "SSL_CERT_FILE"});

constexpr auto unkeyed_variables = std::to_array<std::string_view>({
    "HOME", "TMPDIR", "USER", "LOGNAME", "SHELL", "TERM", "COLORTERM", "XDG_CACHE_HOME", "XDG_RUNTIME_DIR",
    "XDG_STATE_HOME"});

/// Places that count only when they are not the usual ones.
constexpr auto usual_places = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"XDG_CACHE_HOME", "<home>/.cache"}, {"XDG_STATE_HOME", "<home>/.local/state"}});

/// A shell sets these anew.
constexpr auto shell_variables = std::to_array<std::string_view>({"_", "OLDPWD", "PWD", "SHLVL"});
// clang-format on

bool is_named_in(const auto& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

bool is_excluded_in(const std::vector<std::string>& patterns, std::string_view name) {
  return std::ranges::any_of(patterns, [&](std::string_view pattern) {
    return pattern.starts_with('!') && name_matches(pattern.substr(1), name);
  });
}

bool is_keyed_base(std::string_view name) {
  return name.starts_with("LC_") || is_named_in(keyed_settings, name) || is_named_in(keyed_places, name);
}

/// A name that looks like a secret never reaches a job by itself.
bool is_passed_for_tools(const CacheRules& rules, std::string_view name) {
  return is_obeyed_by_tools(name) && !looks_like_secret(name) && !is_excluded_in(rules.env, name);
}

/// A name spelled out counts for more than a pattern, so `pass_env: ["*"]` takes nothing out of the key.
bool is_keyed_for(const CacheRules& rules, const std::string& name) {
  if (is_named_in(rules.pass_env, name)) {
    return is_named_in(rules.env, name);
  }
  return is_keyed_base(name) || is_matched_in(rules.env, name) || is_passed_for_tools(rules, name);
}

bool reaches_cached_job(const CacheRules& rules, const std::string& name) {
  return is_keyed_for(rules, name) || is_named_in(unkeyed_variables, name) || is_matched_in(rules.pass_env, name);
}

/// Whether a launcher made it, and it hides no other program of `path` than the launcher's own.
bool is_launch_folder(std::string_view folder, std::string_view path) {
  const std::vector<std::string_view> programs = programs_of_launch_folder(folder);
  const auto hides_another = [&](const FolderEntry& entry) {
    return !is_named_in(programs, entry.name) && std::ranges::any_of(split(path, ':'), [&](std::string_view other) {
      return other != folder && status_of(join_path(other, entry.name)).exists();
    });
  };
  return !programs.empty() && status_of(std::string(folder)).kind == FileKind::folder &&
         std::ranges::none_of(list_folder(std::string(folder)), hides_another);
}

/// The tool that started Assay is still found, and what it stood before is found as it is from a terminal.
std::string with_launch_folders_last(std::string_view path) {
  std::string ordered(path);
  for (const std::string_view folder : split(path, ':')) {
    if (is_launch_folder(folder, path)) {
      ordered = replaced(ordered, std::string(folder) + ':', "").append(":").append(folder);
    }
  }
  return ordered;
}

/// Yarn gives these to all that it starts, and so again to a job that starts it.
std::string without_launch_options(const std::string& options) {
  const std::vector<std::string_view> words = split(options, ' ');
  std::string rest;
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (at + 1 < words.size() && file_name(words[at + 1]).starts_with(".pnp.")) {
      ++at;
    } else {
      rest.append(rest.empty() ? "" : " ").append(words[at]);
    }
  }
  return rest;
}

/// What a cached job gets of a variable that reaches it: the same from a package script as from a terminal.
std::optional<std::string> as_from_terminal(const Job& job, const std::string& name, const std::string& value) {
  if (name == "PATH") {
    return with_launch_folders_last(value);
  }
  if (name != "NODE_OPTIONS" || value.find(".pnp.") == std::string::npos || job.is_group() ||
      file_name(job.argv.front()) != "yarn") {
    return value;
  }
  std::string rest = without_launch_options(value);
  return rest.empty() ? std::nullopt : std::optional(std::move(rest));
}

/// A place in the workspace or the home folder is the same place for every checkout and user.
std::string portable_place(const std::string& place, const Environment& caller, const std::string& root) {
  if (const auto below = path_below(root, place)) {
    return join_path("<root>", *below);
  }
  const auto home = caller.find("HOME");
  const auto below = home != caller.end() && !home->second.empty() ? path_below(home->second, place) : std::nullopt;
  return below ? join_path("<home>", *below) : place;
}

/// `spelling` stands for the root in the result.
std::string package_programs(const Job& job, const std::string& root, std::string_view spelling) {
  std::string folders;
  for (std::string_view dir = job.dir;; dir = parent_path(dir)) {
    const std::string programs = join_path(dir, "node_modules/.bin");
    struct stat raw{};
    if (::stat(join_path(root, programs).c_str(), &raw) == 0 && S_ISDIR(raw.st_mode)) {
      folders += join_path(spelling, programs) + ':';
    }
    if (dir.empty() || dir == "/") {
      return folders;
    }
  }
}

Environment add_job_variables(Environment given, const Job& job, const std::string& root, std::string_view spelling) {
  for (const auto& [name, value] : job.env) {
    given.insert_or_assign(name, value);
  }
  for (const auto& [name, path] : job.path_env) {
    given.insert_or_assign(name, join_path(spelling, path));
  }
  given.insert_or_assign("PWD", join_path(spelling, job.dir));

  if (std::string path = package_programs(job, root, spelling); !path.empty()) {
    path += search_path_of(given);
    given.insert_or_assign("PATH", std::move(path));
  }
  return given;
}

}  // namespace

Environment caller_environment() {
  Environment variables;
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string_view assignment = *entry;
    const std::size_t equals = assignment.find('=');
    const std::string_view name = assignment.substr(0, equals);
    if (equals != std::string_view::npos && !is_named_in(withheld_variables, name)) {
      variables.emplace(name, assignment.substr(equals + 1));
    }
  }
  return variables;
}

Environment base_environment(const Environment& caller, const std::vector<std::string>& patterns) {
  Environment base;
  for (const auto& [name, value] : caller) {
    if (is_keyed_base(name) || is_named_in(unkeyed_variables, name) || is_matched_in(patterns, name)) {
      base.emplace_hint(base.end(), name, value);
    }
  }
  return base;
}

Environment with_job_variables(Environment given, const Job& job, const std::string& root) {
  return add_job_variables(std::move(given), job, root, root);
}

Environment run_environment(const Environment& caller, const Job& job, const std::string& root) {
  if (!job.cache) {
    return with_job_variables(caller, job, root);
  }

  Environment given;
  for (const auto& [name, value] : caller) {
    if (auto passed = reaches_cached_job(*job.cache, name) ? as_from_terminal(job, name, value) : std::nullopt) {
      given.emplace_hint(given.end(), name, std::move(*passed));
    }
  }
  return with_job_variables(std::move(given), job, root);
}

Environment keyed_environment(const Environment& caller, const Job& job, const std::string& root) {
  const CacheRules no_rules;
  const CacheRules& rules = job.cache ? *job.cache : no_rules;

  Environment keyed;
  for (const auto& [name, given] : caller) {
    const auto passed = is_keyed_for(rules, name) ? as_from_terminal(job, name, given) : std::nullopt;
    if (!passed) {
      continue;
    }

    const std::string& value = *passed;
    const bool is_place = is_named_in(keyed_places, name);
    const bool is_for_tools = !is_place && is_obeyed_by_tools(name);
    const std::string spelled = is_for_tools ? replaced(value, root, "<root>") : value;
    keyed.emplace_hint(keyed.end(), name, is_place ? portable_place(value, caller, root) : spelled);
  }

  for (const auto& [name, usual] : usual_places) {
    const auto set = caller.find(name);
    if (set != caller.end() && !is_named_in(rules.pass_env, name)) {
      if (std::string place = portable_place(set->second, caller, root); place != usual) {
        keyed.insert_or_assign(set->first, std::move(place));
      }
    }
  }
  return add_job_variables(std::move(keyed), job, root, "<root>");
}

bool is_left_to_naming(const std::string& name, const Environment& caller, const Job& job) {
  const bool is_settled = job.env.contains(name) || job.path_env.contains(name) ||
                          reaches_cached_job(*job.cache, name) || is_excluded_in(job.cache->env, name) ||
                          is_excluded_in(job.cache->pass_env, name);
  return !is_settled && !is_named_in(shell_variables, name) && !name.starts_with("ASSAY_") &&
         !is_launch_variable(name, caller);
}

bool is_matched_in(const std::vector<std::string>& patterns, std::string_view name) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) { return name_matches(pattern, name); }) &&
         !is_excluded_in(patterns, name);
}

}  // namespace assay
