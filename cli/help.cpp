#include "cli/help.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "support/text.hpp"

namespace assay {

OptionKind kind_of(const Option& option) {
  if (option.names == "--") {
    return OptionKind::rest;
  }
  return option.names.starts_with('-') ? OptionKind::named : OptionKind::positional;
}

bool takes_value(const Option& option) {
  return !std::holds_alternative<bool*>(option.target);
}

bool takes_many(const Option& option) {
  return std::holds_alternative<std::vector<std::string>*>(option.target);
}

std::vector<std::string> spellings_of(const Option& option) {
  if (kind_of(option) != OptionKind::named) {
    return {};
  }
  const std::vector<std::string_view> names = split(option.names, ',');
  return {names.begin(), names.end()};
}

std::string label_of(const Option& option) {
  return std::string(split(option.names, ',').back());
}

std::string synopsis_of(const Option& option) {
  const std::string value = option.value_name.empty() ? "VALUE" : option.value_name;
  if (kind_of(option) == OptionKind::named) {
    return fmt::format("{}{}", fmt::join(spellings_of(option), ", "), takes_value(option) ? ' ' + value : "");
  }
  return (kind_of(option) == OptionKind::rest ? "-- " + value : option.names) + (takes_many(option) ? "..." : "");
}

std::string description_of(const Option& option) {
  return option.choices.empty() ? option.help : fmt::format("{} [{}]", option.help, fmt::join(option.choices, "|"));
}

std::vector<Option> options_of(const Command& command, const std::string& path) {
  std::vector<Option> options = command.options;
  options.push_back({"-v,--verbose", verbose_help});
  options.push_back({"-h,--help", help_help});
  if (path == command.name) {
    options.push_back({"--version", version_help});
  }
  return options;
}

std::vector<CommandAt> visible_commands(const Command& command, const std::string& path) {
  std::vector<CommandAt> found{{&command, path}};
  for (const Command& child : command.subcommands) {
    if (!is_hidden(child)) {
      std::ranges::move(visible_commands(child, path + ' ' + child.name), std::back_inserter(found));
    }
  }
  return found;
}

std::string usage_of(const Command& command) {
  std::string usage = command.subcommands.empty() ? "[OPTION...]" : "COMMAND";
  for (const OptionKind kind : {OptionKind::positional, OptionKind::rest}) {
    for (const Option& option : command.options) {
      if (kind_of(option) == kind) {
        usage += option.required ? ' ' + synopsis_of(option) : " [" + synopsis_of(option) + ']';
      }
    }
  }
  return usage;
}

}  // namespace assay
