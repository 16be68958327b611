#include "sandbox/executors/activation.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "sandbox/program.hpp"
#include "support/digest.hpp"
#include "support/error.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

struct ActivatingTool {
  std::string_view name;
  std::vector<std::string_view> required;  ///< At least one of these must be committed.
  std::vector<std::string_view> optional;  ///< These pin the environment too.
  Arguments version;
  Arguments activate;            ///< Run in the root, and followed by a command.
  std::string_view bookkeeping;  ///< Starts the names of the variables that differ at each activation.
  Environment settings;
  std::string trust_root;  ///< The variable that tells the tool to trust the root.
};

const ActivatingTool* find_activating_tool(std::string_view name) {
  static const std::vector<ActivatingTool> tools{
      {.name = "flox",
       .required = {".flox/env/manifest.lock"},
       .optional = {".flox/env/manifest.toml"},
       .version = {"flox", "--version"},
       .activate = {"flox", "activate", "-d", ".", "--"},
       .bookkeeping = "_FLOX_",
       .settings = {{"FLOX_DISABLE_METRICS", "true"}}},
      {.name = "pixi",
       .required = {"pixi.lock"},
       .optional = {"pixi.toml"},
       .version = {"pixi", "--version"},
       .activate = {"pixi", "run", "--locked", "--executable", "--manifest-path", ".", "--"},
       .bookkeeping = "PIXI_ENVIRONMENT_PLATFORMS"},  // The lock's platforms, in a random order.
      {.name = "mise",
       .required = {"mise.toml", ".mise.toml", "mise/config.toml", ".mise/config.toml", ".config/mise.toml",
                    ".config/mise/config.toml", ".tool-versions"},
       .optional = {"mise.lock", ".mise.lock", "mise/mise.lock", ".mise/mise.lock", ".config/mise.lock",
                    ".config/mise/mise.lock"},
       .version = {"/usr/bin/env", "MISE_OFFLINE=1", "mise", "-V"},  // Or it looks online for a newer one.
       .activate = {"mise", "exec", "--"},
       .bookkeeping = "__MISE_",
       .settings = {{"MISE_YES", "1"}},
       .trust_root = "MISE_TRUSTED_CONFIG_PATHS"},
  };

  const auto found = std::ranges::find(tools, name, &ActivatingTool::name);
  return found == tools.end() ? nullptr : &*found;
}

/// Says whether any of them is there.
bool note_pinning_files(const std::vector<std::string_view>& names, const std::string& root, ExecutorSetup& setup) {
  const std::size_t before = setup.toolchain.size();
  for (const std::string_view name : names) {
    const std::string path = join_path(root, name);
    if (std::error_code ignored; std::filesystem::is_regular_file(path, ignored)) {
      setup.toolchain.push_back(fmt::format("{} {}", name, sha256_of_file(path).hex()));
    }
  }
  return setup.toolchain.size() > before;
}

std::string output_of_tool(const ActivatingTool& tool, const Arguments& argv, const Environment& environment,
                           const RunStep& run) {
  ProgramResult result = run(argv, environment);
  if (result.code != 0) {
    throw UsageError("{} cannot activate the committed environment:\n  {}", tool.name, complaint_of(result));
  }
  return std::move(result.out);
}

/// The tool's hooks may print too, so the variables follow a zero byte.
Environment activated_variables(const ActivatingTool& tool, const Environment& environment, const RunStep& run) {
  Arguments argv = tool.activate;
  argv.insert(argv.end(), {"/bin/sh", "-c", R"(printf "\0"; exec /usr/bin/env -0)"});

  const std::string output = output_of_tool(tool, argv, environment, run);
  const std::size_t start = output.find('\0');
  if (start == std::string::npos) {
    throw UsageError("{} ended without running a command in the environment", tool.name);
  }

  Environment variables;
  for (const std::string_view entry : split(std::string_view(output).substr(start), '\0')) {
    if (const std::size_t sign = entry.find('='); sign != std::string_view::npos) {
      variables.emplace(entry.substr(0, sign), entry.substr(sign + 1));
    }
  }
  for (const char* shell_variable : {"_", "OLDPWD", "PWD", "SHLVL"}) {
    variables.erase(shell_variable);
  }
  return variables;
}

}  // namespace

bool is_activating_tool(std::string_view name) {
  return find_activating_tool(name) != nullptr;
}

ExecutorSetup activate_environment(std::string_view tool_name, ExecutorSetup local, const std::string& root,
                                   const RunStep& run) {
  const ActivatingTool& tool = *find_activating_tool(tool_name);
  if (!note_pinning_files(tool.required, root, local)) {
    throw UsageError("the executor {} needs a committed {}", tool.name, fmt::join(tool.required, " or "));
  }
  note_pinning_files(tool.optional, root, local);

  Environment given = local.environment;
  given.insert(tool.settings.begin(), tool.settings.end());
  if (!tool.trust_root.empty()) {
    given[tool.trust_root] = root;
  }
  if (!find_program(std::string(tool.name), given["PATH"])) {
    throw UsageError("the profile's executor is {}, which is not on PATH", tool.name);
  }

  local.toolchain.push_back(output_of_tool(tool, tool.version, given, run));
  local.environment = activated_variables(tool, given, run);
  return local;
}

bool is_activation_bookkeeping(std::string_view tool_name, std::string_view variable) {
  const ActivatingTool* tool = find_activating_tool(tool_name);
  return tool != nullptr && variable.starts_with(tool->bookkeeping);
}

}  // namespace assay
