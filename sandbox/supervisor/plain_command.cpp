#include "sandbox/supervisor/plain_command.hpp"

#include <algorithm>
#include <cctype>

#include "support/text.hpp"

namespace assay {
namespace {

/// The keywords and builtins of dash, bash and BusyBox. And `setsid`, which would not wait if it led the process group.
constexpr std::string_view words_for_the_shell =
    " . : alias bg bind break builtin caller case cd chdir command compgen complete compopt continue coproc declare"
    " dirs disown do done echo elif else enable esac eval exec exit export false fc fg fi for function getopts hash"
    " help history if in jobs kill let local logout mapfile popd printf pushd pwd read readarray readonly return select"
    " set setsid shift shopt source suspend test then time times trap true type typeset ulimit umask unalias unset"
    " until wait while ";

bool is_alphanumeric_or(std::string_view text, std::string_view others) {
  return std::ranges::all_of(text, [&](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || others.find(letter) != std::string_view::npos;
  });
}

/// A shell supplies a missing `PATH` or `PWD`, and takes an oddly named variable for a function, or drops it.
bool would_pass_on_unchanged(const std::vector<std::string>& assignments) {
  int supplied = 0;
  for (const std::string_view assignment : assignments) {
    const std::string_view name = assignment.substr(0, assignment.find('='));
    if (!is_alphanumeric_or(name, "_")) {
      return false;
    }
    supplied += name == "PATH" || name == "PWD" ? 1 : 0;
  }
  return supplied == 2;
}

}  // namespace

Arguments words_of_plain_command(const Order& order) {
  if (order.argv.size() != 3 || order.argv[0] != "/bin/sh" || order.argv[1] != "-c") {
    return {};
  }

  const std::string_view text = std::string_view(order.argv[2]).substr(0, order.argv[2].find_last_not_of('\n') + 1);
  const auto words = split(text, ' ');
  if (words.empty() || !is_alphanumeric_or(text, " _-./:,+@=") || !would_pass_on_unchanged(order.assignments)) {
    return {};
  }

  const std::string program(words.front());
  const bool is_program =
      program.find('=') == std::string::npos && words_for_the_shell.find(" " + program + " ") == std::string_view::npos;
  return is_program ? Arguments(words.begin(), words.end()) : Arguments();
}

}  // namespace assay
