#include "jobs/init/from_makefile.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "jobs/init/purpose.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

/// Only what is spelled out: no variable is expanded, and no other file read.
class Makefile {
 public:
  explicit Makefile(const std::string& text) {
    std::vector<std::string> targets;
    const std::string joined = replaced(replaced(text, "\r\n", "\n"), "\\\n", " ");
    for (const std::string_view line : split(joined, '\n')) {
      if (line.starts_with('\t')) {
        std::ranges::for_each(targets,
                              [&](const std::string& target) { rules_[target].recipe.append(line).append("\n"); });
      } else if (!line.starts_with('#')) {
        read_rule(replaced(line.substr(0, line.find('#')), "\t", " "), targets);
      }
    }
  }

  [[nodiscard]] const std::string& default_goal() const { return default_goal_; }

  /// Whether there is such a target, and nothing that it leads to acts on something or serves.
  [[nodiscard]] bool is_harmless(const std::string& target) const {
    std::set<std::string> seen{target};
    std::string recipes;
    for (std::vector<std::string> pending{target}; !pending.empty();) {
      const auto rule = rules_.find(pending.back());
      pending.pop_back();
      if (rule != rules_.end()) {
        recipes += replaced(rule->second.recipe, "\t@", "\t");
        std::ranges::copy_if(rule->second.prerequisites, std::back_inserter(pending),
                             [&](const std::string& name) { return seen.insert(name).second; });
      }
    }

    const ScriptPurpose purpose = purpose_of(target, command_words(recipes));
    return rules_.contains(target) && target != "help" && !seen.contains("install") &&
           purpose != ScriptPurpose::effect && purpose != ScriptPurpose::server;
  }

 private:
  struct Rule {
    std::vector<std::string> prerequisites;
    std::string recipe;
  };

  void read_rule(std::string_view line, std::vector<std::string>& targets) {
    const std::size_t colon = line.find(':');
    if (const std::size_t equals = line.find('='); equals != std::string_view::npos) {
      const std::vector<std::string_view> value = split(line.substr(equals + 1), ' ');
      default_goal_ = line.starts_with(".DEFAULT_GOAL") && !value.empty() ? value.front() : default_goal_;
      return;
    }
    if (colon == std::string_view::npos) {
      return;
    }

    targets.clear();
    for (const std::string_view target : split(line.substr(0, colon), ' ')) {
      const std::vector<std::string_view> words = split(line.substr(colon + 1), ' ');
      std::vector<std::string>& prerequisites = rules_[targets.emplace_back(target)].prerequisites;
      prerequisites.insert(prerequisites.end(), words.begin(), words.end());
      if (default_goal_.empty() && !target.starts_with('.') && target.find('%') == std::string_view::npos) {
        default_goal_ = target;
      }
    }
  }

  std::map<std::string, Rule> rules_;
  std::string default_goal_;
};

}  // namespace

std::vector<ProposedJob> make_jobs(const std::string& makefile) {
  const Makefile rules(makefile);
  const auto first_harmless = [&](std::initializer_list<std::string> targets) {
    const auto* found =
        std::ranges::find_if(targets, [&](const std::string& target) { return rules.is_harmless(target); });
    return found == targets.end() ? std::string() : *found;
  };

  const std::string test = first_harmless({"test", "check", "tests"});
  const std::string& goal = rules.default_goal();
  const std::string build = first_harmless({"build", "all", goal == test || goal == "lint" ? "" : goal});

  // Targets share their products, so they run one after another.
  std::vector<ProposedJob> jobs;
  for (const auto& [name, target] : {std::pair("build", build), {"lint", first_harmless({"lint"})}, {"test", test}}) {
    if (!target.empty()) {
      ProposedJob job{.name = name,
                      .run = target == goal ? "make" : "make " + target,
                      .cached = true,
                      .problems = {"gcc"},
                      .harmless = true};
      job.needs.resize(jobs.empty() ? 0 : 1, jobs.empty() ? "" : jobs.back().name);
      jobs.push_back(std::move(job));
    }
  }
  return jobs;
}

}  // namespace assay
