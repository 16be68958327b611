// The completion scripts, in the shells themselves.
#include "tests/e2e/tmux_terminal.hpp"

namespace assay::test {
namespace {

struct ShellUnderTest {
  std::string command;
  std::string set_up;
};

TEST_CASE("each shell completes commands, options, values, files, refs and job names") {
  const auto shell = GENERATE(
      ShellUnderTest{"bash --norc", "source <(assay completions bash)"},
      ShellUnderTest{"zsh -f", "autoload -U compinit; compinit -uD; source <(assay completions zsh)"},
      ShellUnderTest{"zsh -f", "assay completions zsh > ~/_assay; fpath+=(~); autoload -U compinit; compinit -uD"},
      ShellUnderTest{"fish --no-config --private", "assay completions fish | source"});
  CAPTURE(shell.set_up);

  Project project;
  project.configure(
      "jobs: {'test:unit': {run: x}, 'lint': {run: x}}\n"
      "packages: {from: [web], jobs: {build: {run: x}}}");
  project.write("web/package.json", R"({"name": "@shop/web"})");
  project.write("report.xml");
  project.commit();

  // Each line, once completed, is given to `show`, which prints the words that the shell made of it.
  project.write(project.home() + "/bin/show", "#!/bin/sh\nshift; printf 'got'; printf ' <%s>' \"$@\"; echo ' end'\n",
                0755);
  const TmuxTerminal terminal(project, shell.command, 150, 50);
  terminal.type(shell.set_up + "; show x ready\n");
  terminal.await("got <ready> end");

  for (const auto& [typed, words] :
       std::vector<std::pair<std::string, std::string>>{{"ru", "<run>"},
                                                        {"-v cache sta", "<-v> <cache> <stats>"},
                                                        {"run --fail", "<run> <--fail-fast>"},
                                                        {"run --output str", "<run> <--output> <stream>"},
                                                        {"run --output=err", "<run> <--output=errors>"},
                                                        {"run --junit rep", "<run> <--junit> <report.xml>"},
                                                        {"verify --base mai", "<verify> <--base> <main>"},
                                                        {"run --force li", "<run> <--force> <lint>"},
                                                        {"why test:u", "<why> <test:unit>"},
                                                        {"logs @sh", "<logs> <@shop/web#build>"}}) {
    terminal.type("assay " + typed + "\t\x01show \n");
    CHECK_NOTHROW(terminal.await("got " + words + " end"));
  }
}

}  // namespace
}  // namespace assay::test
