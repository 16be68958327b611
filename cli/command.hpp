// A command as data. The parser, the help, the completions and the man page all read this one description.
#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

namespace assay {

struct Option {
  /// "-j,--jobs" for an option, "JOB" for a positional argument, and "--" for whatever follows `--`.
  std::string names;
  std::string help;

  /// A `bool` is a flag and an `unsigned` is above zero. It lives as long as the command's `run`, which owns it.
  std::variant<bool*, unsigned*, std::string*, std::vector<std::string>*> target;

  std::string value_name;  ///< "N", "FILE", "REF".
  std::vector<std::string> choices;
  bool required = false;
};

struct Command {
  std::string name;
  std::string summary;
  std::vector<std::string> examples;  ///< Command lines, each perhaps with a `# comment`.
  std::vector<Option> options;
  std::function<int()> run;  ///< Returns the exit status. Empty if there are subcommands.
  std::vector<Command> subcommands;
};

/// `--format text|json`.
inline Option format_option(std::string& format) {
  return {"--format", "Print text, or one JSON document", &format, "FORMAT", {"text", "json"}};
}

/// `assay` itself, with every command below it.
Command root_command();

}  // namespace assay
