// The only file that sees CLI11, which finds the command, reads its options and writes its help.
#include "cli/parser.hpp"

#include <CLI/CLI.hpp>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <limits>
#include <span>

#include "cli/help.hpp"
#include "support/descriptor.hpp"
#include "support/diagnostics.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "support/variant.hpp"

namespace assay {
namespace {

using CommandWords = std::vector<std::string>;

std::string suggestion_for(std::string_view word, const CommandWords& candidates) {
  const std::string closest = closest_word(word, candidates);
  return closest.empty() ? "" : fmt::format("; did you mean '{}'?", closest);
}

bool looks_like_option(std::string_view word) {
  return word.size() > 1 && word.front() == '-';
}

[[noreturn]] void refuse_option(const Command& command, std::string_view word) {
  CommandWords known{"--help", "--verbose", "--version"};
  for (const Option& option : command.options) {
    std::ranges::copy(spellings_of(option), std::back_inserter(known));
  }

  // Between single letters, every one is a near miss.
  const std::string_view name = word.substr(0, word.find('='));
  throw UsageError("unknown option '{}'{}", printable(name), name.size() > 2 ? suggestion_for(name, known) : "");
}

[[noreturn]] void refuse_command(const Command& parent, const std::string& word) {
  CommandWords known;
  for (const Command& command : parent.subcommands) {
    if (!is_hidden(command)) {
      known.push_back(command.name);
    }
  }
  throw UsageError("unknown command '{}'{}", printable(word), suggestion_for(word, known));
}

unsigned positive_number(const Option& option, const std::string& value) {
  const auto number = static_cast<unsigned>(whole_number(value, std::numeric_limits<unsigned>::max()).value_or(0));
  if (number == 0) {
    throw UsageError("{} takes a whole number above 0, not '{}'", label_of(option), printable(value));
  }
  return number;
}

void assign_value(const Option& option, const std::string& value) {
  if (!option.choices.empty() && std::ranges::count(option.choices, value) == 0) {
    throw UsageError("{} takes one of {}, not '{}'{}", label_of(option), fmt::join(option.choices, ", "),
                     printable(value), suggestion_for(value, option.choices));
  }

  // Usually a shell variable that was not set. Taking it for "not given" would quietly do something else.
  if (value.empty() && kind_of(option) != OptionKind::rest) {
    throw UsageError("{} cannot be empty", label_of(option));
  }

  if (kind_of(option) == OptionKind::named && value.starts_with("--")) {
    throw UsageError("{} needs a value, but '{}' follows it", label_of(option), printable(value));
  }

  match(
      option.target, [](bool* flag) { *flag = true; },
      [&](unsigned* number) { *number = positive_number(option, value); }, [&](std::string* text) { *text = value; },
      [&](CommandWords* list) { list->push_back(value); });
}

/// CLI11 wants the last word first. It would also give `--junit=` the next word for its value.
CommandWords stacked_for_cli11(std::span<const std::string> typed) {
  CommandWords words;
  for (const std::string& word : typed) {
    const bool has_empty_value = word.starts_with("--") && word.find('=') == word.size() - 1;
    words.push_back(word.substr(0, word.size() - (has_empty_value ? 1 : 0)));
    if (has_empty_value) {
      words.emplace_back();
    }
  }
  std::ranges::reverse(words);
  return words;
}

/// A command line, as far as it has been read.
class Invocation {
 public:
  Invocation(const Command& root, CommandWords words) : words_(std::move(words)), app_(root.summary, root.name) {
    app_.set_help_flag();
    app_.allow_extras();
    app_.require_subcommand(0, 1);
    app_.get_formatter()->column_width(help_column);
    app_.get_formatter()->label("SUBCOMMAND", "COMMAND");
    enter(app_, root);
  }

  void parse() {
    try {
      parse_words();
    } catch (const UsageError& error) {
      throw UsageError("{}\nSee '{} --help'.", error.what(), path_);
    }
  }

  int run() {
    if (wants_version_) {
      write_all(STDOUT_FILENO, "assay " ASSAY_VERSION "\n");
      return 0;
    }
    if (wants_help_ || !command_->run) {
      write_all(wants_help_ ? STDOUT_FILENO : STDERR_FILENO, help());
      return wants_help_ ? 0 : 2;
    }
    if (verbose_) {
      enable_diagnostics();
    }
    return command_->run();
  }

 private:
  static constexpr std::size_t help_column = 26;

  /// Declares a command's options only once it is named, so that the others cost no start-up time.
  void enter(CLI::App& app, const Command& command) {
    if (command_ != nullptr) {
      refuse_leftovers();
    }
    command_ = &command;
    current_ = &app;
    path_ += (path_.empty() ? "" : " ") + command.name;

    for (const Option& option : command.options) {
      if (kind_of(option) == OptionKind::named) {
        declare(app, option);
      }
    }
    app.add_flag_callback("-v,--verbose", [this] { verbose_ = true; }, verbose_help);
    app.add_flag_callback("-h,--help", [this] { wants_help_ = true; }, help_help);
    app.add_flag_callback(
           "--version", [this] { wants_version_ = true; }, version_help)
        ->group(&app == &app_ ? "Options" : "");

    for (const Command& child : command.subcommands) {
      CLI::App* inner = app.add_subcommand(child.name, child.summary)->require_subcommand(0, 1);
      inner->group(is_hidden(child) ? "" : "Commands");
      inner->preparse_callback([this, inner, &child](std::size_t /*words_left*/) { enter(*inner, child); });
    }
  }

  /// Of a command that only has others below it.
  void refuse_leftovers() {
    for (const std::string& word : current_->remaining()) {
      if (word == "help") {
        wants_help_ = true;
      } else if (looks_like_option(word)) {
        refuse_option(*command_, word);
      } else {
        refuse_command(*command_, word);
      }
    }
  }

  void parse_words() {
    const auto mark = std::ranges::find(words_, "--");
    try {
      app_.parse(stacked_for_cli11({words_.begin(), mark}));
    } catch (const CLI::ParseError& error) {
      throw UsageError("{}", error.what());
    }

    if (!command_->run) {
      refuse_leftovers();
    } else if (!wants_help_ && !wants_version_) {
      take_arguments({mark == words_.end() ? mark : mark + 1, words_.end()});
    }
  }

  /// Positional ones stay out of CLI11, which would take "[ab]" for a list.
  void take_arguments(std::span<const std::string> after_mark) {
    CommandWords positional = current_->remaining();
    if (const auto stray = std::ranges::find_if(positional, looks_like_option); stray != positional.end()) {
      refuse_option(*command_, *stray);
    }

    const auto rest = std::ranges::find(command_->options, OptionKind::rest, kind_of);
    for (const std::string& word : after_mark) {
      if (rest == command_->options.end()) {
        positional.push_back(word);
      } else {
        take(*rest, word);
      }
    }
    take_positional(positional);
    check_required();
  }

  std::string help() {
    for (const Option& option : command_->options) {
      if (kind_of(option) != OptionKind::named) {
        const std::string name = kind_of(option) == OptionKind::rest ? option.value_name : option.names;
        const std::string place = kind_of(option) == OptionKind::rest ? "After `--`. " : "";
        current_->add_option(name, CLI::callback_t(), place + description_of(option))
            ->required(option.required)
            ->expected(1, takes_many(option) ? -1 : 1);
      }
    }
    if (!command_->examples.empty()) {
      current_->footer(fmt::format("Examples:\n  {}", fmt::join(command_->examples, "\n  ")));
    }
    return replaced(app_.help(), "[ARGUMENT...]", "[-- ARGUMENT...]");
  }

  void declare(CLI::App& parser, const Option& option) {
    if (!takes_value(option)) {
      parser.add_flag_callback(
                option.names, [this, &option] { take(option, "true"); }, option.help)
          ->disable_flag_override();
      return;
    }

    const auto take_all = [this, &option](const CLI::results_t& values) {
      for (const std::string& value : values) {
        take(option, value);
      }
      return true;
    };
    parser.add_option(option.names, CLI::callback_t(take_all), description_of(option))
        ->type_name(option.value_name)
        ->take_all();
  }

  void take_positional(std::span<const std::string> words) {
    for (const Option& option : command_->options) {
      if (kind_of(option) != OptionKind::positional) {
        continue;
      }
      const std::size_t count = std::min(words.size(), takes_many(option) ? words.size() : 1);
      for (const std::string& word : words.first(count)) {
        take(option, word);
      }
      words = words.subspan(count);
    }

    if (!words.empty()) {
      throw UsageError("unexpected argument '{}'", printable(words.front()));
    }
  }

  void take(const Option& option, const std::string& value) {
    assign_value(option, value);
    given_.push_back(&option);
  }

  void check_required() const {
    for (const Option& option : command_->options) {
      if (option.required && std::ranges::count(given_, &option) == 0) {
        throw UsageError("{} is missing", label_of(option));
      }
    }
  }

  CommandWords words_;
  CLI::App app_;
  CLI::App* current_ = nullptr;
  const Command* command_ = nullptr;
  std::string path_;
  std::vector<const Option*> given_;
  bool wants_help_ = false;
  bool wants_version_ = false;
  bool verbose_ = false;
};

}  // namespace

int run_command_line(const Command& root, const std::vector<std::string>& words) {
  Invocation invocation(root, words);
  invocation.parse();
  return invocation.run();
}

}  // namespace assay
