// `assay completions`: a script for each shell, made from the commands' own descriptions.
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <memory>

#include "cli/commands.hpp"
#include "cli/completion_scripts.hpp"
#include "cli/help.hpp"
#include "support/descriptor.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

/// What the scripts of all shells are told to offer: "jobs", "files", "refs", "words A B ..." or "nothing".
std::string offer_for(const Option& option) {
  const std::string& name = kind_of(option) == OptionKind::positional ? option.names : option.value_name;
  if (!option.choices.empty()) {
    return fmt::format("words {}", fmt::join(option.choices, " "));
  }
  if (name == "JOB") {
    return "jobs";
  }
  if (name == "REF") {
    return "refs";
  }
  return name == "FILE" || name == "DIR" || name == "FOLDER" ? "files" : "nothing";
}

/// One case of a script. `place` is a command's path, and after it an option that wants a value, or `-` for a word
/// that starts with one.
struct CompletionCase {
  std::string place;
  std::string offer;
  std::vector<std::pair<std::string, std::string>> described;  ///< Words, each with its help.
};

void add_completion_cases(const CommandAt& at, std::vector<CompletionCase>& cases) {
  CompletionCase plain{at.path, "nothing"};
  for (const Command& command : at.command->subcommands) {
    if (!is_hidden(command)) {
      plain.described.emplace_back(command.name, command.summary);
    }
  }

  CompletionCase dashed{at.path + " -", "nothing"};
  for (const Option& option : options_of(*at.command, at.path)) {
    if (kind_of(option) == OptionKind::positional) {
      plain.offer = offer_for(option);
    }
    for (const std::string& spelling : spellings_of(option)) {
      dashed.described.emplace_back(spelling, option.help);
      if (takes_value(option)) {
        cases.push_back({at.path + ' ' + spelling, offer_for(option)});
      }
    }
  }

  cases.push_back(std::move(plain));
  cases.push_back(std::move(dashed));
}

struct CompletionShell {
  std::string_view name;
  std::string_view script;
  std::string (*write_case)(const CompletionCase&);
};

std::string bash_case(const CompletionCase& entry) {
  std::string offer = entry.described.empty() ? entry.offer : "words";
  for (const auto& [word, help] : entry.described) {
    offer += ' ' + word;
  }
  return fmt::format("    '{}') offer=({}) ;;\n", entry.place, offer);
}

std::string zsh_case(const CompletionCase& entry) {
  std::string offer = entry.described.empty() ? entry.offer : "words";
  for (const auto& [word, help] : entry.described) {
    offer += "\n      " + shell_quote(fmt::format("{}:{}", word, help));
  }
  return fmt::format("    '{}') offer=({}) ;;\n", entry.place, offer);
}

std::string fish_case(const CompletionCase& entry) {
  std::string offer = entry.described.empty() ? entry.offer : "words";
  for (const auto& [word, help] : entry.described) {
    offer += fmt::format(" \\\n                {}\\t{}", word, shell_quote(help));
  }
  return fmt::format("        case '{}'\n            printf '%s\\n' {}\n", entry.place, offer);
}

constexpr std::array completion_shells{CompletionShell{"bash", bash_completion, bash_case},
                                       CompletionShell{"zsh", zsh_completion, zsh_case},
                                       CompletionShell{"fish", fish_completion, fish_case}};

std::string completion_script(const CompletionShell& shell, const Command& root) {
  std::vector<CompletionCase> cases;
  for (const CommandAt& at : visible_commands(root, root.name)) {
    add_completion_cases(at, cases);
  }

  std::string text;
  for (const CompletionCase& entry : cases) {
    text += shell.write_case(entry);
  }

  constexpr std::string_view marker = "@CASES@";
  return std::string(shell.script).replace(shell.script.find(marker), marker.size(), text);
}

}  // namespace

Command completions_command() {
  const auto shell = std::make_shared<std::string>();
  return {.name = "completions",
          .summary = "Print a shell's completion script, which knows job names",
          .examples = {"source <(assay completions bash)  # in ~/.bashrc",
                       "source <(assay completions zsh)  # in ~/.zshrc, after compinit",
                       "assay completions fish > ~/.config/fish/completions/assay.fish"},
          .options = {{"SHELL", "The shell", shell.get(), "", {"bash", "zsh", "fish"}, true}},
          .run = [shell] {
            const auto* found = std::ranges::find(completion_shells, *shell, &CompletionShell::name);
            write_all(STDOUT_FILENO, completion_script(*found, root_command()));
            return 0;
          }};
}

}  // namespace assay
