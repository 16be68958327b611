// Reads the lists and maps that stand under the keys of a job or a profile.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "jobs/job.hpp"
#include "jobs/syntax/value.hpp"

namespace assay {

Arguments shell_command(std::string text);

/// The one of `keys` that `map` has. A second is a mistake.
Value one_of(const Value& map, std::initializer_list<std::string_view> keys);

Arguments read_argv(const Value& list);
std::vector<Arguments> read_commands(const Value& list);
GlobSet read_globs(const Value& list, const std::string& folder, std::string_view home = {});

/// Checks a key that is to name a variable.
void check_variable_name(const Value& entry);

/// They replace any of the same name that the job has.
void read_variables(const Value& map, Job& job);

/// Whether a pattern may start with `!`, which stays in the list as it was written.
enum class Exclusions : std::uint8_t { refused, allowed };
std::vector<std::string> read_variable_patterns(const Value& list, Exclusions exclusions);

std::optional<CacheRules> read_cache_rules(const Value& cache, const std::string& dir);
std::optional<Service> read_service(const Value& section);
std::vector<std::shared_ptr<const Matcher>> read_matchers(const Value& list);

}  // namespace assay
