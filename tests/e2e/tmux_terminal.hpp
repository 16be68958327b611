// A real terminal for a test: a tmux server of its own, with one window.
#pragma once

#include <string>

#include "support/error.hpp"
#include "support/text.hpp"
#include "tests/harness/project.hpp"

namespace assay::test {

class TmuxTerminal {
 public:
  /// `assay` is on the command's `PATH`. The window stays when the command has ended.
  TmuxTerminal(const Project& project, const std::string& command, int width = 100, int height = 24)
      : project_(&project),
        server_(project.spawn({required_program("tmux"), "-f", "/dev/null", "-S", socket(), "-D"})) {
    project.sh(fmt::format("ln -sf {} \"$HOME/bin/assay\"", shell_quote(assay_binary())));
    wait_until("tmux", [&] { return project.exists(socket()); });
    tmux({"new-session", "-d", "-x", std::to_string(width), "-y", std::to_string(height), "-c", project.root(), "sh",
          "-c", command + "; echo ENDED $?; read -r line"});
  }

  void type(const std::string& keys) const { tmux({"send-keys", "-l", "--", keys}); }

  void resize(int width, int height) const {
    tmux({"resize-window", "-x", std::to_string(width), "-y", std::to_string(height)});
  }

  /// The history and the screen, with wrapped lines joined.
  [[nodiscard]] std::string text(bool colours = false) const {
    const std::string shown = tmux({"capture-pane", colours ? "-pJe" : "-pJ", "-S", "-"});
    return shown.substr(0, shown.find_last_not_of("\n ") + 1);
  }

  /// Returns the text that held `part`.
  std::string await(const std::string& part) const {
    std::string shown;
    try {
      wait_until(part, [&] { return (shown = text()).find(part) != std::string::npos; });
    } catch (const std::exception& error) {
      throw Error("{}, in:\n{}", error.what(), shown);
    }
    return shown;
  }

 private:
  [[nodiscard]] std::string socket() const { return project_->scratch() + "/tmux"; }

  std::string tmux(Words words) const {
    words.insert(words.begin(), {"tmux", "-u", "-S", socket()});
    return project_->spawn(words).finish().out;
  }

  const Project* project_;
  Started server_;
};

}  // namespace assay::test
