// What a job is, once the configuration has been read and checked.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "jobs/glob.hpp"
#include "support/clock.hpp"

namespace assay {

/// A position in the list that holds the job. A job's needs always come before it.
using JobIndex = std::size_t;

using Arguments = std::vector<std::string>;
using Environment = std::map<std::string, std::string, std::less<>>;

class Matcher;

struct CacheRules {
  GlobSet inputs;
  std::optional<GlobSet> outputs;  ///< Absent: observed. Empty: there are none.
  GlobSet ignore;
  std::vector<std::string> env;       ///< Patterns of names that are passed on and hashed.
  std::vector<std::string> pass_env;  ///< Patterns of names that are only passed on.
  std::vector<Arguments> tools;
  std::optional<Duration> max_age;  ///< An older result is not restored.
  bool lists_own_env = false;       ///< The job itself has a `cache.env`, apart from the workspace's.
  bool network = false;
  bool observe = true;
};

struct ReadyPort {
  std::uint16_t number = 0;
};

struct ReadyLog {
  std::string pattern;
};

struct ReadyCommand {
  Arguments argv;
};

struct Service {
  /// With none of the three, a service is ready once it has started.
  std::variant<std::monostate, ReadyPort, ReadyLog, ReadyCommand> ready;
  Duration timeout = std::chrono::seconds(60);
};

struct Job {
  std::string name;
  std::string matrix_name;  ///< For a combination of a `matrix`, the name without the values.
  std::string description;
  Arguments argv;             ///< Empty for a group. `run: TEXT` is `/bin/sh -c TEXT`.
  bool takes_script = false;  ///< The last of `argv` is text for a shell, so further arguments are quoted onto its end.
  std::string dir;            ///< Normal, from the workspace root, which is "".
  Environment env;
  Environment path_env;  ///< Further variables, whose values are paths from the root and reach the job made absolute.
  std::vector<JobIndex> needs;

  std::optional<Duration> timeout;
  unsigned cpus = 1;
  unsigned retries = 0;
  std::vector<std::string> locks;

  std::optional<CacheRules> cache;  ///< Under `run`.
  bool cacheable = false;           ///< Under `verify`.
  std::optional<Service> service;
  std::vector<std::shared_ptr<const Matcher>> problems;

  [[nodiscard]] bool is_group() const { return argv.empty(); }
};

}  // namespace assay
