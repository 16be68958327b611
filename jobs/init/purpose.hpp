// Guesses what a package.json script is for. In doubt it is `unknown`, which is never cached.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "jobs/syntax/value.hpp"

namespace assay {

enum class ScriptPurpose : std::uint8_t { build, check, unknown, effect, server };

/// The words of a script, of its hooks, and of the scripts that it runs through a package manager. A `;` ends
/// each command.
std::vector<std::string> script_words(const Value& scripts, std::string_view name);

/// The same for any shell text.
std::vector<std::string> command_words(std::string text);

/// A name can make a script a build or a check. Its words can only speak against that.
ScriptPurpose purpose_of(std::string_view name, const std::vector<std::string>& words);

/// Whether it only starts another task runner, or the scripts of other packages.
bool delegates(const std::vector<std::string>& words);

/// The built-in matchers for the tools among the words.
std::vector<std::string> matchers_for(const std::vector<std::string>& words);

}  // namespace assay
