// Every key of the configuration. The reader allows these and no others, and the JSON Schema is made from them.
#pragma once

#include <array>
#include <span>
#include <string_view>

namespace assay {

struct Key {
  std::string_view name;
  std::string_view type;  ///< The name of a definition in the schema.
  std::string_view help;
};

using Keys = std::span<const Key>;

template <std::size_t size>
consteval std::array<Key, size + 1> with_key(const std::array<Key, size>& keys, Key added) {
  std::array<Key, size + 1> all{};
  for (std::size_t at = 0; at < size; ++at) {
    all.at(at) = keys.at(at);
  }
  all.back() = added;
  return all;
}

inline constexpr std::array top_keys{
    Key{"$schema", "anything", "Where editors find this schema."},
    Key{"version", "version", "The version of this format."},
    Key{"default", "texts", "What a bare `assay run` runs. Without it, every job that is no service."},
    Key{"cache", "cache_settings", "Where results are kept, and the rules that all cached jobs share."},
    Key{"jobs", "jobs", "The jobs, by name."},
    Key{"packages", "packages", "Jobs that every package of a monorepo gets."},
    Key{"profiles", "profiles", "What `assay verify` checks, by name."},
    Key{"x-*", "anything", "Ignored: a place for YAML anchors."},
};

inline constexpr std::array cache_setting_keys{
    Key{"dir", "text", "The cache folder. ASSAY_CACHE_DIR overrides it."},
    Key{"max_size", "size", "How large the cache may grow, as in 2GB."},
    Key{"max_entries", "positive", "How many results are kept for each job."},
    Key{"max_glob_files", "positive", "A glob that matches more files makes its job run uncached."},
    Key{"ignore", "texts", "Globs from the root, added to every cached job's `ignore`."},
    Key{"env", "texts", "Added to every cached job's `env`."},
    Key{"pass_env", "texts", "Added to every cached job's `pass_env`."},
};

inline constexpr std::array command_keys{
    Key{"description", "text", "What `assay list` says of the job."},
    Key{"run", "text", "A command for `sh -c`."},
    Key{"argv", "command", "A program and its arguments, with no shell."},
    Key{"script", "text", "A script of the package.json in the job's folder."},
    Key{"dir", "text", "The folder that the job runs in and its globs start from."},
    Key{"env", "variables", "Variables for the job."},
    Key{"matrix", "matrix", "Lists of values for variables. Each combination is a job."},
    Key{"needs", "texts", "Jobs that must pass first."},
    Key{"timeout", "duration", "How long the job may take, as in 90s or 5m."},
    Key{"retries", "retries", "How often a failure is tried again."},
    Key{"cpus", "positive", "How many slots of -j the job takes."},
    Key{"locks", "texts", "Jobs that share a name here never overlap."},
    Key{"service", "service", "Makes the job a server that runs while others need it."},
    Key{"problems", "matchers", "Problem matchers for the job's output."},
};

inline constexpr auto job_keys = with_key(
    command_keys, {"cache", "cache_rules", "Restores the result when nothing that it depends on has changed."});

inline constexpr auto check_keys =
    with_key(command_keys, {"cacheable", "boolean", "Lets `--reuse-results` reuse a pass."});

inline constexpr std::array cache_rule_keys{
    Key{"inputs", "texts", "Globs of files that the job depends on, beside those that it is seen to read."},
    Key{"outputs", "texts", "Globs of what the job makes. Its own files there go before it runs."},
    Key{"ignore", "texts", "Globs whose reads and writes do not count."},
    Key{"env", "texts", "Variables that are passed on and are part of the key."},
    Key{"pass_env", "texts", "Variables that are passed on, and never hashed or stored."},
    Key{"tools", "commands", "Commands whose output is part of the key."},
    Key{"max_age", "duration", "An older result is not restored. As in 12h or 7d."},
    Key{"network", "boolean", "Caches the job although it talks to other processes."},
    Key{"observe", "boolean", "With false, the declared lists alone are trusted."},
};

inline constexpr std::array service_keys{
    Key{"ready", "ready", "How to tell that the service is ready. Without it, as soon as it has started."},
    Key{"timeout", "duration", "How long it may take to get ready."},
};

inline constexpr std::array ready_keys{
    Key{"port", "port", "Ready when this local port accepts a connection."},
    Key{"log", "text", "Ready when a line of output matches this regular expression."},
    Key{"run", "text", "Ready when this command passes."},
    Key{"timeout", "duration", "The same as the service's `timeout`."},
};

inline constexpr std::array package_keys{
    Key{"from", "package_source", "`workspaces` for those of npm, pnpm or Yarn, or a list of folder globs."},
    Key{"dependencies", "dependencies", "For a package, those that it depends on, in place of its package.json's."},
    Key{"jobs", "jobs", "Templates by NAME, and overrides for one package by PACKAGE#NAME."},
};

inline constexpr std::array<std::string_view, 6> executor_names{"native", "flox", "pixi", "mise", "slurm", "docker"};

inline constexpr std::array profile_keys{
    Key{"executor", "executor", "Where the checks run."},
    Key{"image", "text", "The image, for the docker executor."},
    Key{"pass_env", "texts", "Variables that the checks get beside the base environment."},
    Key{"tools", "commands", "Commands whose output is part of the toolchain's fingerprint."},
    Key{"checks", "checks", "The checks, by name."},
};

inline constexpr std::array<std::string_view, 3> severity_names{"error", "warning", "info"};
inline constexpr std::array<std::string_view, 3> file_location_kinds{"absolute", "relative", "autoDetect"};
inline constexpr std::array<std::string_view, 2> pattern_kinds{"file", "location"};
inline constexpr std::string_view only_for_editors = "Accepted as in VS Code, and ignored.";

inline constexpr std::array matcher_keys{
    Key{"base", "text", "A built-in matcher to start from."},
    Key{"pattern", "patterns", "One pattern, or one for each line of a problem."},
    Key{"severity", "severity", "For problems whose pattern captures none."},
    Key{"fileLocation", "file_location", "Where relative paths start, as in [relative, src]."},
    Key{"background", "anything", "Marks a watcher, which cannot be cached."},
    Key{"watching", "anything", "An older name of `background`."},
    Key{"name", "anything", only_for_editors},
    Key{"label", "anything", only_for_editors},
    Key{"owner", "anything", only_for_editors},
    Key{"source", "anything", only_for_editors},
    Key{"applyTo", "anything", only_for_editors},
};

inline constexpr std::array pattern_keys{
    Key{"regexp", "text", "The regular expression for the line."},
    Key{"kind", "pattern_kind", "`file` if the problem has no line."},
    Key{"file", "group", "The group that holds the file."},
    Key{"location", "group", "The group that holds `line` or `line,column`."},
    Key{"line", "group", "The group that holds the line."},
    Key{"column", "group", "The group that holds the column."},
    Key{"severity", "group", "The group that holds the severity."},
    Key{"code", "group", "The group that holds the code."},
    Key{"message", "group", "The group that holds the message."},
    Key{"loop", "boolean", "On the last pattern: each further line that matches is a problem too."},
    Key{"endLine", "group", only_for_editors},
    Key{"endColumn", "group", only_for_editors},
};

/// The bounds of a whole number.
struct Bounds {
  unsigned least = 0;
  unsigned most = 0;
};

inline constexpr Bounds positive_bounds{1, 1'000'000'000};
inline constexpr Bounds retry_bounds{0, 100};
inline constexpr Bounds port_bounds{1, 65535};
inline constexpr Bounds group_bounds{0, 65535};

}  // namespace assay
