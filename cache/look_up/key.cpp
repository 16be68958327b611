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

class KeyMaker {
 public:
  explicit KeyMaker(const Subject& subject) : subject_(subject), context_(subject.context), job_(subject.job) {}

  DeclaredKey make() {
    add_setting();
    add_command();
    add_variables();
    add_rules();
    add_products(job_);
    for (const Arguments& tool : subject_.rules.tools) {
      add_tool(tool);
    }
    add_files();

    key_.digest = key_of(key_.description);
    return std::move(key_);
  }

 private:
  /// Salted, so that one table of guesses does not serve for every job and variable.
  template <typename... Values>
  void add(std::string name, const Values&... values) {
    const std::string bytes = encode(job_.name, name, values...);
    key_.names_root = key_.names_root || contains(bytes, context_.plan.root);
    key_.description.parts.push_back({std::move(name), sha256(bytes)});
  }

  void add_setting() {
    add("Assay's version", std::string_view(ASSAY_VERSION));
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
      if (name != "PWD") {
        add("the variable " + printable(name), value);
      }
    }
  }

  void add_rules() {
    const CacheRules& rules = subject_.rules;
    add("the list of outputs", rules.outputs.has_value(), texts_of(rules.outputs.value_or(GlobSet())));
    add("a cache setting", texts_of(rules.ignore), rules.pass_env, rules.network, rules.observe);

    for (std::size_t at = 0; at < job_.problems.size(); ++at) {
      add(fmt::format("problem matcher {}", at + 1), identity_of(*job_.problems[at]));
    }
  }

  /// Groups and uncached jobs pass on what their own needs produced.
  void add_products(const Job& dependent) {
    for (const JobIndex index : dependent.needs) {
      if (!visited_.insert(index).second) {
        continue;
      }

      const Job& need = context_.plan.jobs[index];
      const std::optional<Digest>& product = context_.products[index];
      if (!need.cache || need.is_group()) {
        add_products(need);
      } else if (product && matters(need)) {
        add(fmt::format("what {} produced", printable(need.name)), *product);
      } else if (!product && (matters(need) || !recorded_outputs(context_.store, need).empty())) {
        key_.unknown_need = need.name;
      }
    }
  }

  /// An incremental build leaves a different set of files each time. Whoever is observed needs only those it reads.
  [[nodiscard]] bool matters(const Job& need) const {
    const bool is_declared = need.cache && need.cache->outputs;
    return is_declared ? !need.cache->outputs->empty() : !subject_.rules.observe || subject_.rules.network;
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
    const bool has_inputs = !subject_.rules.inputs.empty();
    key_.inputs = subject_.scan_inputs(has_inputs ? subject_.recall(Subject::Side::inputs) : Scan());
    pretend_restores();

    key_.description.declared_files = identify(key_.inputs);
    if (has_inputs) {
      subject_.remember(Subject::Side::inputs, key_.inputs);
    }
  }

  void pretend_restores() {
    std::vector<Seen>& files = key_.inputs.files;
    for (const auto& [path, state] : context_.pretence) {
      if (state.kind == FileKind::folder || !subject_.rules.inputs.covers(path) || subject_.rules.ignore.covers(path)) {
        continue;
      }

      auto place = std::ranges::lower_bound(files, path, {}, &Seen::path);
      if (place != files.end() && place->path == path) {
        place = files.erase(place);
      }
      if (state.kind != FileKind::missing) {
        files.insert(place, {.path = path, .state = state});
      }
      key_.inputs.section.reset();
    }
  }

  const Subject& subject_;
  CacheContext& context_;
  const Job& job_;
  DeclaredKey key_;
  std::set<JobIndex> visited_;
};

}  // namespace

DeclaredKey make_key(const Subject& subject) {
  return KeyMaker(subject).make();
}

}  // namespace assay
