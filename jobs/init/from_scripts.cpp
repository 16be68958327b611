// Proposes jobs for the scripts of package.json files, as turbo.json arranges them if there is one.
#include <algorithm>
#include <array>
#include <set>

#include "jobs/init/finishing.hpp"
#include "jobs/init/purpose.hpp"
#include "jobs/init/turbo.hpp"
#include "jobs/job_names.hpp"
#include "jobs/packages/discovery.hpp"

namespace assay {
namespace {

/// The package manager runs these by itself.
constexpr std::array<std::string_view, 14> lifecycle_scripts{
    "preinstall", "install",  "postinstall", "prepare", "prepublish",  "prepublishOnly", "postpublish",
    "prepack",    "postpack", "preversion",  "version", "postversion", "dependencies",   "preuninstall"};

/// Frameworks put variables with these prefixes into what they build.
constexpr std::array<std::pair<std::string_view, std::string_view>, 9> framework_variables{{
    {"next", "NEXT_PUBLIC_*"},
    {"vite", "VITE_*"},
    {"astro", "PUBLIC_*"},
    {"@sveltejs/kit", "PUBLIC_*"},
    {"nuxt", "NUXT_*"},
    {"gatsby", "GATSBY_*"},
    {"expo", "EXPO_PUBLIC_*"},
    {"react-scripts", "REACT_APP_*"},
    {"@vue/cli-service", "VUE_APP_*"},
}};

bool is_started_by_hand(const Value& scripts, std::string_view name) {
  const bool is_hook =
      (name.starts_with("pre") && scripts[name.substr(3)]) || (name.starts_with("post") && scripts[name.substr(4)]);
  return !is_hook && std::ranges::find(lifecycle_scripts, name) == lifecycle_scripts.end();
}

/// Builds and checks stay cached if they were. So does anything else that is known to write outputs.
ProposedJob settle_caching(TurboTask task, ScriptPurpose purpose) {
  ProposedJob& job = task.job;
  const bool fits = purpose == ScriptPurpose::build || purpose == ScriptPurpose::check ||
                    (purpose == ScriptPurpose::unknown && task.has_outputs);

  job.service = job.service || purpose == ScriptPurpose::server;
  if (job.service) {
    job.comment = "A service runs until Ctrl-C.";
  } else if (job.cached && !fits) {
    job.comment = purpose == ScriptPurpose::effect
                      ? "A job that acts on something has no cache, and always runs."
                      : "Add `cache: true` to a job like this if it only builds or checks.";
  }
  job.harmless = fits && !job.service;
  job.cached = job.cached && job.harmless;
  return job;
}

class ScriptSurvey {
 public:
  ScriptSurvey(Manifests& manifests, Proposal& proposal)
      : manifests_(&manifests),
        proposal_(&proposal),
        packages_(workspace_packages(manifests)),
        turbo_(manifests, packages_, proposal) {}

  void propose() {
    for (const std::string& name : usable_names({Package()})) {
      propose_root_job(name);
    }
    for (const std::string& name : turbo_.exist() ? turbo_.task_names() : usable_names(packages_)) {
      if (!packages_.empty() && is_job_name(name)) {
        propose_template(name);
      }
    }

    for (const std::string& need : drop_unknown_needs(*proposal_, packages_)) {
      if (turbo_.exist()) {
        proposal_->note("turbo.json: the dependency on ", need, ", for want of such a script");
      }
    }
    choose_defaults(*proposal_);
  }

 private:
  [[nodiscard]] Value scripts_in(const std::string& folder) const { return manifests_->in(folder)["scripts"]; }

  [[nodiscard]] ScriptPurpose purpose_in(const Package& package, const std::string& name) const {
    return purpose_of(name, script_words(scripts_in(package.dir), name));
  }

  [[nodiscard]] std::vector<std::string> usable_names(const std::vector<Package>& packages) const {
    std::vector<std::string> names;
    for (const Package& package : packages) {
      const Value scripts = scripts_in(package.dir);
      for (const Value& script : scripts.entries()) {
        if (is_started_by_hand(scripts, script.key()) && script.is(NodeKind::quoted) && is_job_name(script.key())) {
          add_new_words(names, {std::string(script.key())});
        }
      }
    }
    return names;
  }

  /// Keys such as `//` and `--- tests ---` are how people write comments among scripts.
  [[nodiscard]] bool is_job_name(std::string_view name) const {
    const bool usable = is_valid_job_name(name) && bare_name(name) == name && !name.starts_with("//");
    if (!usable) {
      proposal_->note("the script ", name, ", since no job can have such a name");
    }
    return usable;
  }

  /// Without Turborepo's word for it, a script needs the builds of its package's dependencies, and a test its own.
  [[nodiscard]] static TurboTask usual_task(const std::string& name, ScriptPurpose purpose, bool in_package) {
    TurboTask task{.job = {.cached = true}};
    if (name.starts_with("test") && purpose == ScriptPurpose::check) {
      task.job.needs = {"build"};
    } else if (in_package && purpose != ScriptPurpose::effect) {
      task.job.needs = {"^build"};
    }
    return task;
  }

  /// Adds what the script in `folder` calls for to `extras`.
  void gather_extras(const std::string& folder, const std::string& name, ProposedJob& extras) const {
    const Value manifest = manifests_->in(folder);
    add_new_words(extras.problems, matchers_for(script_words(manifest["scripts"], name)));

    for (const auto& [framework, variables] : framework_variables) {
      if (manifest["dependencies"][framework] || manifest["devDependencies"][framework]) {
        add_new_words(extras.env, {std::string(variables)});
      }
    }
  }

  [[nodiscard]] ProposedJob finish(const TurboTask& task, std::string name, ScriptPurpose purpose,
                                   const ProposedJob& extras) const {
    ProposedJob job = settle_caching(task, purpose);
    job.name = std::move(name);
    job.problems = extras.problems;
    add_new_words(job.env, extras.env);

    if (task.is_declared && task.job.cached && !task.job.service && !job.cached) {
      proposal_->note("turbo.json: the caching of ", bare_name(job.name), ", since only builds and checks are cached");
    }
    return job;
  }

  void propose_root_job(const std::string& name) {
    const std::vector<std::string> words = script_words(scripts_in(""), name);
    std::optional<TurboTask> task = turbo_.task(std::string(root_job_prefix) + name);
    if (!task && packages_.empty()) {
      task = turbo_.task(name);
    }
    if (!task && delegates(words)) {
      proposal_->note(
          "package.json: the root's ", name,
          ", for starting another task runner or the packages' scripts; add a job for anything else done there");
      return;
    }
    if (!task && turbo_.exist() && !packages_.empty() && turbo_.task(name)) {
      proposal_->note("package.json: the root's ", name, ", which turbo.json leaves to the packages");
      return;
    }

    const ScriptPurpose purpose = purpose_of(name, words);
    ProposedJob extras;
    gather_extras("", name, extras);
    ProposedJob job = finish(task.value_or(usual_task(name, purpose, false)), name, purpose, extras);
    job.script = name;

    // In turbo.json, the bare needs of a root's task are the root's too.
    std::erase_if(job.needs, [](const std::string& need) { return need.starts_with('^'); });
    for (std::string& need : job.needs) {
      need.insert(0, task && !packages_.empty() && bare_name(need) == need ? root_job_prefix : "");
    }
    proposal_->jobs.push_back(std::move(job));
  }

  void propose_template(const std::string& name) {
    std::vector<const Package*> owners;
    std::set<ScriptPurpose> purposes;
    ProposedJob extras;
    for (const Package& package : packages_) {
      if (scripts_in(package.dir)[name]) {
        owners.push_back(&package);
        purposes.insert(purpose_in(package, name));
        gather_extras(package.dir, name, extras);
      }
    }

    // The template has the variables of the frameworks that all its packages use.
    const auto extras_in = [&](const Package& package) {
      ProposedJob own{.problems = extras.problems};
      gather_extras(package.dir, name, own);
      return own;
    };
    for (const Package* package : owners) {
      const std::vector<std::string> own = extras_in(*package).env;
      std::erase_if(extras.env, [&](const std::string& names) { return std::ranges::find(own, names) == own.end(); });
    }

    const ScriptPurpose usual = purposes.size() == 1 ? *purposes.begin() : purpose_of(name, {});
    // A package at another depth than the first gets an override, as its way up to the root differs.
    const std::string& folder = owners.empty() ? packages_.front().dir : owners.front()->dir;
    std::optional<TurboTask> shared = turbo_.exist() ? turbo_.task(name, folder) : usual_task(name, usual, true);
    if (shared) {
      shared->job.cached = shared->job.cached && !owners.empty();
      proposal_->templates.push_back(finish(*shared, name, usual, extras));
    }

    for (const Package* package : owners) {
      if (const auto task = turbo_.exist() ? turbo_.task_in(*package, name) : shared) {
        const ScriptPurpose purpose = purpose_in(*package, name);
        proposal_->templates.push_back(
            finish(*task, name_in_package(package->name, name), purpose, extras_in(*package)));
      }
    }
  }

  Manifests* manifests_;
  Proposal* proposal_;
  std::vector<Package> packages_;
  TurboFiles turbo_;
};

}  // namespace

void propose_scripts(const std::string& root, Proposal& proposal) {
  Mistakes mistakes;
  Manifests manifests(root, mistakes);
  ScriptSurvey(manifests, proposal).propose();
  mistakes.throw_if_any();
}

}  // namespace assay
