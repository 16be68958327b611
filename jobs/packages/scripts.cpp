#include "jobs/packages/scripts.hpp"

#include <fmt/core.h>

#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

/// `config: {port: 80}` gives `npm_package_config_port=80`.
void export_manifest_field(Environment& env, const std::string& name, const Value& field) {
  if (field.is_scalar()) {
    const bool is_false = field.is(NodeKind::bare) && field.typed() == "false";
    env[name] = is_false ? "" : field.text_or_empty().value_or("");
  }

  std::size_t position = 0;
  for (const Value& child : field.children()) {
    const std::string key = field.is(NodeKind::list) ? std::to_string(position++) : std::string(child.key());
    if (key.find_first_of(std::string_view("=\0", 2)) == std::string::npos) {
      export_manifest_field(env, fmt::format("{}_{}", name, key), child);
    }
  }
}

void export_script_variables(Job& job, const Value& manifest, const NodePackageManager& manager) {
  for (const std::string_view field : {"name", "version", "config", "engines", "bin"}) {
    if (const Value value = manifest[field]) {
      export_manifest_field(job.env, std::string("npm_package_").append(field), value);
    }
  }

  job.env["npm_command"] = "run-script";
  job.env["npm_execpath"] = manager.program;
  job.env["npm_node_execpath"] = manager.node;
  job.env["npm_config_user_agent"] = manager.name + '/' + (manager.version.empty() ? "?" : manager.version);

  job.path_env["npm_package_json"] = join_path(job.dir, "package.json");
  job.path_env["npm_config_local_prefix"] = "";
  job.path_env["INIT_CWD"] = job.dir;
}

/// Like the script itself, a hook has a shell of its own, so that its `cd` or `exit` ends with it.
std::string hook_command(const Value& hook) {
  const std::string text = hook.text_or_empty().value_or("");
  if (text.empty()) {
    return {};
  }
  return fmt::format("npm_lifecycle_event={0} npm_lifecycle_script={1} /bin/sh -c {1}", shell_quote(hook.key()),
                     shell_quote(text));
}

/// The script's text comes last in any case, which is where the arguments after `--` go.
Arguments script_command(const std::string& text, const std::string& before, const std::string& after) {
  if (before.empty() && after.empty()) {
    return {"/bin/sh", "-c", text};
  }

  const std::string chain = fmt::format(R"({}{}/bin/sh -c "$1"{}{})", before, before.empty() ? "" : " && ",
                                        after.empty() ? "" : " && ", after);
  return {"/bin/sh", "-c", chain, "sh", text};
}

}  // namespace

bool use_script(Job& job, const std::string& name, Manifests& manifests) {
  const Value manifest = manifests.in(job.dir);
  const Value scripts = manifest["scripts"];
  const auto text = scripts[name].text_or_empty();
  if (!text) {
    return false;
  }

  const NodePackageManager& manager = manifests.manager();
  job.env["npm_lifecycle_event"] = name;
  job.env["npm_lifecycle_script"] = *text;
  if (manager.plug_and_play) {
    job.argv = {manager.name, "run", name};
    return true;
  }

  const Value hooks = manager.runs_hooks ? scripts : Value();
  job.argv = script_command(*text, hook_command(hooks["pre" + name]), hook_command(hooks["post" + name]));
  job.takes_script = true;
  export_script_variables(job, manifest, manager);
  return true;
}

void forget_local_programs(Job& job) {
  if (const auto agent = job.env.find("npm_config_user_agent");
      agent != job.env.end() && job.env.contains("npm_execpath")) {
    job.env["npm_execpath"] = agent->second.substr(0, agent->second.find('/'));
    job.env["npm_node_execpath"] = "node";
  }
}

std::vector<std::string> script_names(const Value& manifest) {
  std::vector<std::string> names;
  for (const Value& script : manifest["scripts"].entries()) {
    names.emplace_back(script.key());
  }
  return names;
}

}  // namespace assay
