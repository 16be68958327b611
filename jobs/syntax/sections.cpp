#include "jobs/syntax/sections.hpp"

#include <cstdlib>

#include "jobs/problems/scanner.hpp"
#include "support/error.hpp"
#include "support/paths.hpp"

namespace assay {
namespace {

bool is_variable_name(std::string_view name) {
  return !name.empty() && name.find_first_of(std::string_view("= \0", 3)) == std::string_view::npos;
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

ReadyLog read_ready_log(const Value& value) {
  ReadyLog log{value.text().value_or("")};
  try {
    const LineWatch compiled(log.pattern);
  } catch (const Error& error) {
    value.reject(error.what(), "a backslash makes the next character plain text");
  }
  return log;
}

std::string home_for_inputs() {
  const char* home = std::getenv("HOME");
  return home != nullptr && std::string_view(home).starts_with('/') ? normal_path(home) : "";
}

}  // namespace

Arguments shell_command(std::string text) {
  return {"/bin/sh", "-c", std::move(text)};
}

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

GlobSet read_globs(const Value& list, const std::string& folder, std::string_view home) {
  GlobSet globs;
  for (const Value& item : list.items()) {
    try {
      if (const auto text = item.text()) {
        globs.add(Glob(*text, folder, home));
      }
    } catch (const Error& error) {
      item.reject(fmt::format("{} is not a valid glob", in_ticks(item.typed())), error.what());
    }
  }
  return globs;
}

void check_variable_name(const Value& entry) {
  if (!is_variable_name(entry.key())) {
    entry.reject_key(fmt::format("{} cannot name a variable", in_ticks(entry.key())), "write it as `NAME: value`");
  }
}

void read_variables(const Value& map, Job& job) {
  for (const Value& entry : map.entries()) {
    check_variable_name(entry);
    const std::string name(entry.key());
    job.env[name] = entry.is(NodeKind::nothing) ? "" : entry.text_or_empty().value_or("");
    job.path_env.erase(name);
  }
}

std::vector<std::string> read_variable_patterns(const Value& list, Exclusions exclusions) {
  for (const Value& item : list.items()) {
    const std::string_view pattern = item.typed();
    const std::string_view name = pattern.substr(exclusions == Exclusions::allowed && pattern.starts_with('!') ? 1 : 0);
    if (!pattern.empty() && (!is_variable_name(name) || name.starts_with('$') || name.starts_with('!'))) {
      item.reject(fmt::format("{} cannot name a variable", in_ticks(pattern)),
                  "write names alone, as in [MODE, \"VITE_*\"]");
    }
  }
  return list.texts();
}

std::optional<CacheRules> read_cache_rules(const Value& cache, const std::string& dir) {
  if (!is_switched_on(cache, cache_rule_keys)) {
    return std::nullopt;
  }

  CacheRules rules;
  rules.inputs = read_globs(cache["inputs"], dir, home_for_inputs());
  if (const Value outputs = cache["outputs"]) {
    rules.outputs = read_globs(outputs, dir);
  }
  rules.ignore = read_globs(cache["ignore"], dir);
  rules.env = read_variable_patterns(cache["env"], Exclusions::allowed);
  rules.lists_own_env = static_cast<bool>(cache["env"]);
  rules.pass_env = read_variable_patterns(cache["pass_env"], Exclusions::allowed);
  rules.tools = read_commands(cache["tools"]);
  rules.max_age = cache["max_age"].duration();
  rules.network = cache["network"].boolean().value_or(false);
  rules.observe = cache["observe"].boolean().value_or(true);

  if (!rules.observe && !cache["inputs"]) {
    cache["observe"].reject_key("`observe: false` needs `inputs`, or no change to a file would rerun the job",
                                "list every file that it reads");
  }
  return rules;
}

std::optional<Service> read_service(const Value& section) {
  if (!is_switched_on(section, service_keys)) {
    return std::nullopt;
  }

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

}  // namespace assay
