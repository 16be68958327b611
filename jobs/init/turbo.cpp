#include "jobs/init/turbo.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "jobs/glob.hpp"
#include "jobs/job_names.hpp"
#include "support/paths.hpp"

namespace assay {
namespace {

constexpr std::string_view turbo_extends = "$TURBO_EXTENDS$";
constexpr std::string_view turbo_root = "$TURBO_ROOT$/";

Value turbo_tasks(const Value& file) {
  return file["tasks"] ? file["tasks"] : file["pipeline"];
}

/// A package's list replaces the root's, unless it asks for that too.
std::vector<std::string> turbo_list(const Value& inherited, const Value& own) {
  std::vector<std::string> added = own.is(NodeKind::list) ? own.texts() : std::vector<std::string>();
  if ((!own || std::erase(added, turbo_extends) > 0) && inherited.is(NodeKind::list)) {
    std::vector<std::string> both = inherited.texts();
    add_new_words(both, added);
    return both;
  }
  return added;
}

/// Takes the words that start with `mark` out of `list`, and returns them without it.
std::vector<std::string> take_marked(std::vector<std::string>& list, char mark) {
  std::vector<std::string> taken;
  for (const std::string& word : list) {
    if (word.starts_with(mark) && !word.starts_with("$TURBO_")) {
      taken.push_back(word.substr(1));
    }
  }
  std::erase_if(list, [&](const std::string& word) { return word.starts_with(mark); });
  return taken;
}

/// The inputs beyond the job's folder, which `--since` must know of before anything has been observed.
std::vector<std::string> outside_inputs(const std::vector<std::string>& global, const std::vector<std::string>& own,
                                        std::string_view folder) {
  std::vector<std::string> inputs;
  for (const std::string& glob : global) {
    add_new_words(inputs, {glob_seen_from(folder, glob)});
  }
  for (std::string glob : own) {
    const std::size_t start = glob.starts_with('!') ? 1 : 0;
    if (glob.substr(start).starts_with(turbo_root)) {
      add_new_words(inputs, {glob_seen_from(folder, glob.erase(start, turbo_root.size()))});
    } else if (glob.substr(start).starts_with("../")) {
      add_new_words(inputs, {glob});
    }
  }

  const auto any_includes = [&](std::string_view text) {
    return std::ranges::any_of(inputs, [&](std::string_view glob) {
      return !glob.starts_with('!') && glob.find(text) != std::string_view::npos;
    });
  };
  if (any_includes("**") && !any_includes("node_modules")) {
    add_new_words(inputs, {glob_seen_from(folder, "!**/node_modules"), glob_seen_from(folder, "!.git")});
  }
  return any_includes("") ? inputs : std::vector<std::string>();
}

/// Empty for a setting that is carried over, or that makes no difference.
std::string turbo_setting_note(const Value& setting) {
  static constexpr std::array<std::string_view, 10> carried{
      "$schema",    "tasks", "pipeline",    "dependsOn",          "cache",
      "persistent", "with",  "description", "globalDependencies", "globalDotEnv"};
  const std::string_view key = setting.key();
  const auto any_item = [&](auto accepts) {
    return std::ranges::any_of(setting.children(), [&](const Value& item) { return accepts(item.typed()); });
  };

  if (key == "inputs" || key == "outputs" || key == "dotEnv") {
    return "the lists of a package's own input and output files: Assay observes what each job reads and writes";
  }
  if (key == "env" || key == "globalEnv" || key == "passThroughEnv" || key == "globalPassThroughEnv") {
    const bool excludes = any_item([](std::string_view name) { return name.starts_with('!'); });
    return excludes ? fmt::format("the exclusions (`!`) in `{}`", key) : "";
  }
  if (key == "extends") {
    return any_item([](std::string_view name) { return name != "//"; }) ? "`extends` of another package's file" : "";
  }
  if (key == "remoteCache") {
    return "`remoteCache`: `assay cache export` and `import` carry results between machines";
  }
  return std::ranges::find(carried, key) == carried.end() ? fmt::format("`{}`", key) : "";
}

void note_turbo_settings(const Value& map, Proposal& proposal) {
  for (const Value& setting : map.entries()) {
    if (const std::string note = turbo_setting_note(setting); !note.empty()) {
      proposal.note("turbo.json: " + note);
    }
  }
}

}  // namespace

void add_new_words(std::vector<std::string>& list, const std::vector<std::string>& words) {
  for (const std::string& word : words) {
    if (std::ranges::find(list, word) == list.end()) {
      list.push_back(word);
    }
  }
}

TurboFiles::TurboFiles(Manifests& manifests, const std::vector<Package>& packages, Proposal& proposal)
    : manifests_(&manifests), root_(file_in("")) {
  if (!root_) {
    return;
  }

  survey(root_, proposal);
  for (const Package& package : packages) {
    survey(file_in(package.dir), proposal);
  }

  for (const Value& task : turbo_tasks(root_).children()) {
    const std::string_view owner = package_name(task.key());
    if (!owner.empty() && owner != "//" && std::ranges::find(packages, owner, &Package::name) == packages.end()) {
      proposal.note("turbo.json: ", task.key(), ", for want of such a package");
    }
  }
  if (root_["pipeline"] || root_["envMode"].typed() == "loose") {
    proposal.note(
        "turbo.json: the loose environment; name in `cache.env` each variable that only an installed tool reads");
  }
}

Value TurboFiles::file_in(const std::string& folder) const {
  const Value file = manifests_->file(join_path(folder, "turbo.json"), Dialect::commented);
  return file ? file : manifests_->file(join_path(folder, "turbo.jsonc"), Dialect::commented);
}

void TurboFiles::survey(const Value& file, Proposal& proposal) {
  note_turbo_settings(file, proposal);
  for (const Value& task : turbo_tasks(file).entries()) {
    add_new_words(task_names_, {std::string(bare_name(task.key()))});
    note_turbo_settings(task, proposal);
  }
}

std::optional<TurboTask> TurboFiles::task(std::string_view key, std::string_view folder) const {
  return merge(turbo_tasks(root_)[key], {}, folder);
}

std::optional<TurboTask> TurboFiles::task_in(const Package& package, std::string_view name) const {
  // The root's `PACKAGE#NAME` replaces `NAME` wholly, and the package's own file then changes single keys.
  const Value special = turbo_tasks(root_)[name_in_package(package.name, name)];
  return merge(special ? special : turbo_tasks(root_)[name], turbo_tasks(file_in(package.dir))[name], package.dir);
}

std::optional<TurboTask> TurboFiles::merge(const Value& inherited, const Value& own, std::string_view folder) const {
  if (!inherited && !own) {
    return std::nullopt;
  }
  const auto list = [&](std::string_view key) { return turbo_list(inherited[key], own[key]); };
  const auto flag = [&](std::string_view key) { return (own[key] ? own[key] : inherited[key]).typed(); };

  ProposedJob job;
  job.service = flag("persistent") == "true";
  job.cached = flag("cache") != "false" && flag("interactive") != "true";
  job.needs = list("dependsOn");
  add_new_words(job.needs, list("with"));

  // Early versions name variables as `$NAME` among the dependencies.
  std::vector<std::string> global_dependencies = turbo_list(root_["globalDependencies"], {});
  job.env = turbo_list(root_["globalEnv"], {});
  add_new_words(job.env, take_marked(global_dependencies, '$'));
  add_new_words(job.env, take_marked(job.needs, '$'));
  add_new_words(job.env, list("env"));
  take_marked(job.env, '!');

  add_new_words(global_dependencies, turbo_list(root_["globalDotEnv"], {}));
  job.inputs = outside_inputs(global_dependencies, list("inputs"), folder);

  job.pass_env = turbo_list(root_["globalPassThroughEnv"], {});
  add_new_words(job.pass_env, list("passThroughEnv"));
  take_marked(job.pass_env, '!');

  // An excluded cache, such as `.next/cache`, is the tool's own. Any other exclusion may be somebody's input.
  std::vector<std::string> outputs = list("outputs");
  job.ignore = take_marked(outputs, '!');
  std::erase_if(job.ignore,
                [](const std::string& glob) { return !has_part(glob, "cache") && !has_part(glob, ".cache"); });

  return TurboTask{.job = std::move(job), .has_outputs = !outputs.empty(), .is_declared = true};
}

}  // namespace assay
