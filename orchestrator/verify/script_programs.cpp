#include "orchestrator/verify/script_programs.hpp"

#include <array>
#include <set>

#include "support/text.hpp"

namespace assay {
namespace {

constexpr std::array script_program_variables{"npm_execpath", "npm_node_execpath"};

/// Prints a line for each argument. As on this machine, a link is followed only to JavaScript.
constexpr const char* program_search_script = R"(for name; do
  found=$(command -v -- "$name") && real=$(readlink -f -- "$found") &&
    case $real in *.js | *.cjs | *.mjs) found=$real ;; esac
  printf '%s\n' "${found:-$name}"
done)";

std::set<std::string> bare_script_programs(const Plan& plan) {
  std::set<std::string> names;
  for (const Job& job : plan.jobs) {
    for (const char* variable : script_program_variables) {
      if (const auto found = job.env.find(variable); found != job.env.end() && !found->second.starts_with('/')) {
        names.insert(found->second);
      }
    }
  }
  return names;
}

}  // namespace

Environment find_script_programs(const Plan& plan, const ExecutorSetup& setup, const RunStep& run) {
  const std::set<std::string> names = bare_script_programs(plan);
  if (names.empty()) {
    return {};
  }

  Arguments argv{"/bin/sh", "-c", program_search_script, "sh"};
  argv.insert(argv.end(), names.begin(), names.end());
  const std::string answer = run(argv, setup.environment).out;
  const std::vector<std::string_view> lines = split(answer, '\n');

  Environment paths;
  if (lines.size() == names.size()) {
    for (const std::string& name : names) {
      paths.emplace(name, lines[paths.size()]);
    }
  }
  return paths;
}

Environment with_script_programs(Environment variables, const Environment& paths) {
  for (const char* variable : script_program_variables) {
    if (const auto given = variables.find(variable); given != variables.end() && paths.contains(given->second)) {
      given->second = paths.at(given->second);
    }
  }
  return variables;
}

}  // namespace assay
