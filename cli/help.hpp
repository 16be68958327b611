// How commands and options are described to people. The help, the completions and the man page share these words.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cli/command.hpp"

namespace assay {

inline constexpr const char* verbose_help = "Explain each step on standard error";
inline constexpr const char* help_help = "Show the help";
inline constexpr const char* version_help = "Show the version";

/// `rest` is whatever follows `--`.
enum class OptionKind : std::uint8_t { named, positional, rest };

OptionKind kind_of(const Option& option);
bool takes_value(const Option& option);
bool takes_many(const Option& option);

/// "-j" and "--jobs". Empty unless the option is named.
std::vector<std::string> spellings_of(const Option& option);

/// "--jobs" or "JOB", for messages.
std::string label_of(const Option& option);

/// "-j, --jobs N" or "JOB...".
std::string synopsis_of(const Option& option);

/// Its help, and its choices if it has any.
std::string description_of(const Option& option);

/// The command's own options, and those that every command takes.
std::vector<Option> options_of(const Command& command, const std::string& path);

inline bool is_hidden(const Command& command) {
  return command.summary.empty();
}

struct CommandAt {
  const Command* command = nullptr;
  std::string path;  ///< "assay cache stats".
};

/// The command and all that is not hidden below it, parents first.
std::vector<CommandAt> visible_commands(const Command& command, const std::string& path);

/// What follows the command's name in its usage line: "[OPTION...] [JOB...]".
std::string usage_of(const Command& command);

}  // namespace assay
