#include "jobs/config/job_reader.hpp"

#include <algorithm>

#include "jobs/job_names.hpp"
#include "jobs/packages/scripts.hpp"
#include "jobs/problems/matcher.hpp"
#include "jobs/problems/scanner.hpp"
#include "support/error.hpp"
#include "support/paths.hpp"

namespace assay {
namespace {

Arguments shell_command(std::string text) {
  return {"/bin/sh", "-c", std::move(text)};
}

/// The one of `keys` that `map` has. A second is a mistake.
Value one_of(const Value& map, std::initializer_list<std::string_view> keys) {
  Value chosen;
  for (const std::string_view key : keys) {
    const Value value = map[key];
    if (value && chosen) {
      value.reject_key(fmt::format("`{}` and `{}` exclude each other", chosen.key(), key), "keep one of them");
    } else if (value) {
      chosen = value;
    }
  }
  return chosen;
}

Arguments read_argv(const Value& list) {
  Arguments argv;
  for (const Value& item : list.items()) {
    argv.push_back((argv.empty() ? item.text() : item.text_or_empty()).value_or(""));
  }
  if (argv.empty()) {
    list.reject("a command needs at least its program", "as in [node, --version]");
  }
  return argv;
}

std::string read_dir(const Value& value, const std::string& folder) {
  const auto text = value.text_or_empty();
  if (!text) {
    return folder;
  }

  std::string dir = normal_path(join_path(folder, *text));
  if (!is_within("", dir)) {
    value.reject("`dir` must be a relative path that stays inside the workspace", "to work elsewhere, `cd` in `run`");
    return folder;
  }
  return dir;
}

bool is_variable_name(std::string_view name) {
  return !name.empty() && name.find_first_of(std::string_view("= \0", 3)) == std::string_view::npos;
}

void read_variables(const Value& map, Job& job) {
  for (const Value& entry : map.entries()) {
    const std::string name(entry.key());
    if (!is_variable_name(name)) {
      entry.reject_key(fmt::format("{} cannot name a variable", in_ticks(name)), "write it as `NAME: value`");
    }
    job.env[name] = entry.is(NodeKind::nothing) ? "" : entry.text_or_empty().value_or("");
    job.path_env.erase(name);
  }
}

void read_command(Draft& draft, Manifests& manifests) {
  const Value command = command_of(draft.definition);

  if (command.key() == "argv") {
    draft.argv = read_argv(command);
  } else if (command.key() == "run") {
    draft.argv = shell_command(command.text().value_or(""));
    draft.takes_script = true;
  } else if (draft.package) {
    draft.absent = !use_script(draft, command.text().value_or(std::string(bare_name(draft.name))), manifests);
  } else if (const auto script = command.text(); script && !use_script(draft, *script, manifests)) {
    command.reject(fmt::format("{} has no script {}", join_path(draft.dir, "package.json"), in_ticks(*script)),
                   suggestion(*script, script_names(manifests.in(draft.dir))));
  }
}

/// `true` is a map with no keys.
bool is_switched_on(const Value& section, Keys keys) {
  if (section.is(NodeKind::map)) {
    section.allow(keys);
    return true;
  }
  if (section && !section.is(NodeKind::bare)) {
    section.reject_type("true, false or a map", fmt::format("write `{}: true`, without quotes", section.key()));
  }
  return section.boolean().value_or(false);
}

CacheRules read_cache_rules(const Value& cache, const std::string& dir) {
  CacheRules rules;
  rules.inputs = read_globs(cache["inputs"], dir);
  if (const Value outputs = cache["outputs"]) {
    rules.outputs = read_globs(outputs, dir);
  }
  rules.ignore = read_globs(cache["ignore"], dir);
  rules.env = read_variable_patterns(cache["env"]);
  rules.pass_env = read_variable_patterns(cache["pass_env"]);
  rules.tools = read_commands(cache["tools"]);
  rules.network = cache["network"].boolean().value_or(false);
  rules.observe = cache["observe"].boolean().value_or(true);

  if (!rules.observe && !cache["inputs"]) {
    cache["observe"].reject_key("`observe: false` needs `inputs`, or no change to a file would rerun the job",
                                "list every file that it reads");
  }
  return rules;
}

ReadyLog read_ready_log(const Value& value) {
  ReadyLog log{value.text().value_or("")};
  try {
    const LineWatch compiled(log.pattern);
  } catch (const Error& error) {
    value.reject(error.what(), "a backslash makes the next character plain text");
  }
  return log;
}

Service read_service(const Value& section) {
  const Value ready = section["ready"];
  ready.allow(ready_keys);

  Service service;
  service.timeout = ready["timeout"].duration().value_or(section["timeout"].duration().value_or(service.timeout));

  const Value sign = one_of(ready, {"port", "log", "run"});
  if (sign.key() == "port") {
    service.ready = ReadyPort{static_cast<std::uint16_t>(sign.number(port_bounds).value_or(0))};
  } else if (sign.key() == "log") {
    service.ready = read_ready_log(sign);
  } else if (sign.key() == "run") {
    service.ready = ReadyCommand{shell_command(sign.text().value_or(""))};
  } else if (ready) {
    ready.reject_key("`ready` needs one of `port`, `log` and `run`", "as in `ready: {port: 5432}`");
  }
  return service;
}

void refuse_endless_cached_job(const Draft& draft) {
  if (!draft.cache && !draft.cacheable) {
    return;
  }

  const Value cache = draft.definition[draft.cache ? "cache" : "cacheable"];
  const std::string hint = fmt::format("set `{}: false`, or remove it", cache.key());
  if (draft.service) {
    cache.reject_key("a service is never cached: its dependents need it running, and a replayed log serves nobody",
                     hint);
  } else if (std::ranges::any_of(draft.problems, [](const auto& matcher) { return is_background(*matcher); })) {
    cache.reject_key("a job whose matcher has a `background` watcher is never cached: it has no end, so no result",
                     hint);
  }
}

void refuse_missing_command(const Draft& draft) {
  const Value& own = draft.definition.own;
  const bool has_shape = own.is(NodeKind::map) || own.is(NodeKind::nothing);

  if (has_shape && !command_of(draft.definition) && !(own["needs"] && is_plain_group(draft.definition))) {
    own.reject_key(fmt::format("{} has no command", in_ticks(draft.name)),
                   "add `run`, `argv` or `script`; a group has nothing but `needs`");
  }
}

}  // namespace

void check_job_name(const Value& entry) {
  if (!is_valid_job_name(entry.key())) {
    entry.reject_key(fmt::format("{} cannot name a job", in_ticks(entry.key())),
                     "a name has 1 to 200 bytes, holds no `*` or control character, and does not start with - ^ # //#");
  }
}

Value command_of(const Definition& definition) {
  const Value own = one_of(definition.own, {"run", "argv", "script"});
  return own ? own : one_of(definition.inherited, {"run", "argv", "script"});
}

bool is_plain_group(const Definition& definition) {
  return std::ranges::none_of(job_keys, [&](const Key& key) {
    return key.name != "needs" && key.name != "description" && definition[key.name];
  });
}

void read_job(Draft& draft, const std::string& folder, Manifests& manifests) {
  const Definition& keys = draft.definition;

  draft.description = keys["description"].text_or_empty().value_or("");
  draft.dir = read_dir(keys["dir"], folder);
  read_command(draft, manifests);
  read_variables(keys.inherited["env"], draft);
  read_variables(keys.own["env"], draft);

  draft.timeout = keys["timeout"].duration();
  draft.retries = keys["retries"].number(retry_bounds).value_or(0);
  draft.cpus = keys["cpus"].number(positive_bounds).value_or(1);
  draft.locks = keys["locks"].texts();
  draft.problems = read_matchers(keys["problems"]);
  draft.cacheable = keys["cacheable"].boolean().value_or(false);

  if (is_switched_on(keys["cache"], cache_rule_keys)) {
    draft.cache = read_cache_rules(keys["cache"], draft.dir);
  }
  if (is_switched_on(keys["service"], service_keys)) {
    draft.service = read_service(keys["service"]);
  }
  refuse_endless_cached_job(draft);
}

std::vector<Draft> read_jobs(const Value& jobs, Keys keys, Manifests& manifests) {
  const std::vector<Value> entries = jobs.entries();
  std::vector<Draft> drafts;
  drafts.reserve(entries.size());

  for (const Value& entry : entries) {
    check_job_name(entry);
    if (entry.is_scalar()) {
      entry.reject_type("a map", "a command goes under `run`, as in `build: {run: make}`");
    }
    entry.allow(keys);

    Draft& draft = drafts.emplace_back();
    draft.name = entry.key();
    draft.definition.own = entry;
    read_job(draft, "", manifests);
    refuse_missing_command(draft);
  }
  return drafts;
}

GlobSet read_globs(const Value& list, const std::string& folder) {
  GlobSet globs;
  for (const Value& item : list.items()) {
    try {
      if (const auto text = item.text()) {
        globs.add(Glob(*text, folder));
      }
    } catch (const Error& error) {
      item.reject(fmt::format("{} is not a valid glob", in_ticks(item.typed())), error.what());
    }
  }
  return globs;
}

std::vector<Arguments> read_commands(const Value& list) {
  std::vector<Arguments> commands;
  for (const Value& item : list.items()) {
    if (!item.is(NodeKind::list)) {
      item.reject_type("a list", "each command is a list of its own, as in [[node, --version]]");
    }
    commands.push_back(read_argv(item));
  }
  return commands;
}

std::vector<std::string> read_variable_patterns(const Value& list) {
  for (const Value& item : list.items()) {
    const std::string_view name = item.typed();
    if (!name.empty() && (!is_variable_name(name) || name.starts_with('$') || name.starts_with('!'))) {
      item.reject(fmt::format("{} cannot name a variable", in_ticks(name)),
                  "write names alone, as in [MODE, \"VITE_*\"]");
    }
  }
  return list.texts();
}

}  // namespace assay
