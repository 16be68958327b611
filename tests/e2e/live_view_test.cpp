// The live view, in a real terminal.
#include "tests/e2e/tmux_terminal.hpp"

namespace assay::test {
namespace {

TEST_CASE("the live view follows resizes and leaves a clean transcript") {
  const int width = GENERATE(40, 120);
  const int lines_above = GENERATE(0, 30);
  Project project;
  const Gate& hold = project.gate("hold");
  project.configure(R"(
    jobs:
      a-job-with-a-rather-long-name:
        run: printf '\033[32mgreen\033[0m\n\033[2J\033[Hworking'; gate hold; echo ' done'
        cache: {inputs: [], observe: false}
  )");
  hold.open();
  project.run();
  hold.close();

  const TmuxTerminal terminal(project, fmt::format("seq {}; assay run --force", lines_above), width, 12);
  CHECK_THAT(terminal.await("working"), Contains("0/1 done") && Contains(" of about "));

  // The name is cut to the width, which shows when the view has been drawn at it.
  terminal.resize(30, 8);
  terminal.await(" a-job-...  ");
  terminal.resize(90, 20);
  terminal.await(" a-job-with-a-rather-long-name  ");
  hold.open();

  const std::string transcript = terminal.await("ENDED 0");
  CHECK_THAT(transcript, Matches(R"((\d+\n)*==> a-job\S+\ngreen\nworking done\n✓ a-job\S+ passed in \S+\n)"
                                 R"(\nran: .*\nPassed\. .*\nENDED 0)"));
  CHECK(split(transcript, '\n').size() == static_cast<std::size_t>(lines_above) + 7);
  CHECK_THAT(terminal.text(true), Matches(R"([\s\S]*\[32m(.\[49m)?green[\s\S]*)"));
}

TEST_CASE("Ctrl-C takes the live view away") {
  Project project;
  project.configure("jobs: {wait: {run: sleeper}}");
  const TmuxTerminal terminal(project, "trap : INT; assay run");
  terminal.await("0/1 done");
  terminal.type("\x03");

  CHECK_THAT(terminal.await("ENDED 130"), Contains("Cancelled. 1 job") && !Contains("0/1 done"));
}

TEST_CASE("NO_COLOR, a dumb terminal and a pipe get plain text") {
  const std::string command = GENERATE("NO_COLOR=1 assay run", "TERM=dumb assay run", "assay run 2>&1 | cat");
  Project project;
  project.configure(R"(jobs: {paint: {run: 'printf "\033[31mred\033[0m\n"'}})");
  const TmuxTerminal terminal(project, command);
  terminal.await("ENDED 0");

  CHECK_THAT(terminal.text(true), StartsWith("==> paint\nred\npaint: passed") && !Contains("\x1b"));
}

}  // namespace
}  // namespace assay::test
