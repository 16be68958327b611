#include "jobs/config/job_reader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "jobs/job_names.hpp"
#include "jobs/packages/scripts.hpp"
#include "jobs/problems/matcher.hpp"
#include "jobs/syntax/sections.hpp"
#include "support/paths.hpp"

namespace assay {
namespace {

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

  draft.cache = read_cache_rules(keys["cache"], draft.dir);
  draft.service = read_service(keys["service"]);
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

}  // namespace assay
