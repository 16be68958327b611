#include "cache/look_up/key.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "cache/refused.hpp"
#include "cache/stored.hpp"
#include "jobs/problems/scanner.hpp"
#include "sandbox/environment.hpp"
#include "sandbox/program.hpp"
#include "support/paths.hpp"
#include "support/platform.hpp"
#include "support/text.hpp"
#include "support/text_search.hpp"

namespace assay {
namespace {

std::vector<std::string> texts_of(const GlobSet& globs) {
  std::vector<std::string> texts;
  texts.reserve(globs.globs().size());
  for (const Glob& glob : globs.globs()) {
    texts.push_back(glob.text());
  }
  return texts;
}

/// Rises when results that were stored under the earlier rules may be wrong.
constexpr std::uint8_t rules_version = 2;

class KeyMaker {
 public:
  explicit KeyMaker(const JobScope& scope) : scope_(scope), context_(scope.context), job_(scope.job) {}

  DeclaredKey make() {
    add_setting();
    add_command();
    add_variables();
    add_rules();
    for (const Arguments& tool : scope_.rules.tools) {
      add_tool(tool);
    }
    add_services();
    key_.settings = sha256(encode(key_.description.parts));
    add_products(job_);
    add_files();

    key_.digest = key_of(key_.description);
    return std::move(key_);
  }

 private:
  /// Salted, so that one table of guesses does not serve for every job and variable.
  template <typename... Values>
  void add(std::string name, const Values&... values) {
    const std::string bytes = encode(job_.name, name, values...);
    key_.contains_root = key_.contains_root || contains(bytes, context_.plan.root);
    key_.description.parts.push_back({std::move(name), sha256(bytes)});
  }

  void add_setting() {
    add("Assay's version", std::string_view(ASSAY_VERSION), rules_version);
    add("the platform", platform_name());
    add("the umask", context_.umask);
    add("the job's dir", job_.dir);
  }

  void add_command() {
    const bool is_script = job_.argv.size() >= 3 && job_.argv[0] == "/bin/sh" && job_.argv[1] == "-c";
    const std::size_t head = is_script ? 3 : 1;
    add(is_script ? "the command" : "the command's program",
        Arguments(job_.argv.begin(), job_.argv.begin() + (is_script ? 3 : 1)));

    for (std::size_t at = head; at < job_.argv.size(); ++at) {
      add(fmt::format("argument {} of the command", at - head + 1), job_.argv[at]);
    }
  }

  void add_variables() {
    for (const auto& [name, value] : keyed_environment(context_.caller, job_, context_.plan.root)) {
      if (name != "PWD" && (name != "PATH" || !scope_.rules.observe)) {
        add("the variable " + printable(name), value);
      }
    }
  }

  void add_rules() {
    const CacheRules& rules = scope_.rules;
    add("the list of outputs", rules.outputs.has_value(), texts_of(rules.outputs.value_or(GlobSet())));
    add("a cache setting", texts_of(rules.ignore), rules.pass_env, rules.network, rules.observe, rules.lists_own_env);

    for (std::size_t at = 0; at < job_.problems.size(); ++at) {
      add(fmt::format("problem matcher {}", at + 1), identity_of(*job_.problems[at]));
    }
  }

  void add_services() {
    for (const JobIndex index : services_of(context_.plan, scope_.index)) {
      const Job& service = context_.plan.jobs[index];
      Encoder variables;
      for (const auto& [name, value] : keyed_environment(context_.caller, service, context_.plan.root)) {
        variables(name, value);
      }
      add(fmt::format("the command of its service {}", printable(service.name)), service.argv, service.dir);
      add(fmt::format("a variable of its service {}", printable(service.name)), variables.take());
    }
  }

  /// An observed job depends only on what it reads. Groups and uncached jobs pass on what their own needs produced.
  void add_products(const Job& dependent) {
    for (const JobIndex index : dependent.needs) {
      if (!visited_.insert(index).second) {
        continue;
      }

      const Job& need = context_.plan.jobs[index];
      const std::optional<Digest>& product = context_.products[index];
      if (!need.cache || need.is_group()) {
        add_products(need);
      } else if (product && (!scope_.rules.observe || scope_.rules.network)) {
        add(fmt::format("what {} produced", printable(need.name)), *product);
      } else if (!product && (declares_outputs(need) || !recorded_outputs(context_.store, need).empty())) {
        key_.unknown_need = need.name;
      }
    }
  }

  static bool declares_outputs(const Job& need) {
    return need.cache && need.cache->outputs && !need.cache->outputs->empty();
  }

  void add_tool(const Arguments& tool) {
    const std::string shown = printable(fmt::format("{}", fmt::join(tool, " ")));
    const Program program{.argv = tool,
                          .dir = join_path(context_.plan.root, job_.dir),
                          .env = run_environment(context_.caller, job_, context_.plan.root),
                          .timeout = std::chrono::minutes(1)};

    Encoder question;
    question(program.argv, program.dir);
    for (const auto& [name, value] : program.env.value_or(Environment())) {
      question(name, value);
    }

    const Digest output = context_.tool_outputs.get(sha256(question.take()), [&] { return ask(program, shown); });
    add(fmt::format("the output of `{}`", shown), output);
  }

  static Digest ask(const Program& program, const std::string& shown) {
    try {
      const ProgramResult result = run_program(program);
      if (result.code != 0) {
        throw Error("it exited with {}", result.code);
      }
      return sha256(encode(result.out, result.err));
    } catch (const Error& error) {
      throw Refused(Refusal::tool_failed, "`{}` in cache.tools failed: {}", shown, error.what());
    }
  }

  void add_files() {
    key_.inputs = scope_.scan_inputs(scope_.recall_inputs());
    simulate_restores();

    key_.description.declared_files = identify(key_.inputs);
    scope_.remember_inputs(key_.inputs);
  }

  void simulate_restores() {
    std::vector<FileSnapshot>& files = key_.inputs.files;
    for (const auto& [path, state] : context_.overlay) {
      if (state.kind == FileKind::folder || !scope_.rules.inputs.covers(path) || scope_.rules.ignore.covers(path)) {
        continue;
      }

      auto place = std::ranges::lower_bound(files, path, {}, &FileSnapshot::path);
      if (place != files.end() && place->path == path) {
        place = files.erase(place);
      }
      if (state.kind != FileKind::missing) {
        files.insert(place, {.path = path, .state = state});
      }
      key_.inputs.section.reset();
    }
  }

  const JobScope& scope_;
  CacheContext& context_;
  const Job& job_;
  DeclaredKey key_;
  std::set<JobIndex> visited_;
};

}  // namespace

std::vector<JobIndex> services_of(const Plan& plan, JobIndex job) {
  std::vector<JobIndex> services;
  std::set<JobIndex> visited;
  for (std::vector<JobIndex> pending = plan.jobs[job].needs; !pending.empty();) {
    const JobIndex index = pending.back();
    const Job& need = plan.jobs[index];
    pending.pop_back();
    if ((need.service || need.is_group()) && visited.insert(index).second) {
      pending.insert(pending.end(), need.needs.begin(), need.needs.end());
      services.insert(services.end(), need.service ? 1 : 0, index);
    }
  }
  return services;
}

DeclaredKey make_key(const JobScope& scope) {
  return KeyMaker(scope).make();
}

}  // namespace assay
