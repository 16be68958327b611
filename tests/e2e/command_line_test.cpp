// Parsing, help and the man page.
#include "support/json.hpp"
#include "support/text.hpp"
#include "tests/harness/project.hpp"

namespace assay::test {
namespace {

TEST_CASE("wrong usage names the cause, exits 2 and runs nothing") {
  Project project;
  project.configure_build("true");
  const auto refusal = [&](const Words& words) {
    const Finished finished = project.assay(words, {.status = 2});
    CHECK(finished.out.empty());
    return finished.err;
  };

  CHECK_THAT(refusal({"rnu"}), StartsWith("assay: unknown command 'rnu'; did you mean 'run'?"));
  CHECK_THAT(refusal({"cache", "stat"}), Contains("did you mean 'stats'?"));
  CHECK_THAT(refusal({"run", "--fail-fsat"}), Contains("did you mean '--fail-fast'?") && Contains("assay run --help"));
  CHECK_THAT(refusal({"run", "--output=steam"}), Contains("did you mean 'stream'?"));
  CHECK_THAT(refusal({"run", "-j", "0"}), Contains("above 0"));
  CHECK_THAT(refusal({"run", "-j", "-1"}), Contains("above 0"));
  CHECK_THAT(refusal({"run", "-j", "99999999999"}), Contains("above 0"));
  CHECK_THAT(refusal({"run", "--junit"}), Contains("--junit"));
  CHECK_THAT(refusal({"run", "--junit=", "build"}), Contains("--junit cannot be empty"));
  CHECK_THAT(refusal({"run", "--junit", "--force"}), Contains("--junit needs a value"));
  CHECK_THAT(refusal({"run", ""}), Contains("JOB cannot be empty"));
  CHECK_THAT(refusal({"run", "--force=no"}), Contains("force"));
  CHECK_THAT(refusal({"completions"}), Contains("SHELL is missing"));
  CHECK_THAT(refusal({"completions", "zsh", "\x1b[2J"}), Contains("unexpected argument '\\x1b[2J'"));
  CHECK_THAT(refusal({}), Contains("Usage: assay [OPTIONS] [COMMAND]"));
  CHECK(project.executions() == 0);
}

TEST_CASE("options may stand anywhere, and the last of a repeated one counts") {
  Project project;
  project.configure("jobs: {a: {argv: [echo]}, b: {argv: ['true']}, c: {argv: ['false']}}");

  CHECK(project.assay({"-v", "run", "--output", "none", "-j1", "a", "--output=raw", "--", "--help", "", "[x,y]"}).out ==
        "--help  [x,y]\n");
  CHECK(project.assay({"run", "a", "--format", "json", "b"}).json()["jobs"].size() == 2);
}

TEST_CASE("help is given in any of the usual ways, with examples") {
  const Project project;
  const std::string help = project.assay({"run", "--help"}).out;

  CHECK_THAT(help, Contains("Usage: assay run") && Contains("--junit FILE") && Contains("Examples:\n  assay run"));
  CHECK(project.assay({"help", "run"}).out == help);
  CHECK(project.assay({"run", "build", "-h"}).out == help);
  CHECK_THAT(project.assay({"--help"}).out, Contains("completions") && !Contains("manual"));
  CHECK(project.assay({"--version"}).out == "assay " ASSAY_VERSION "\n");
}

TEST_CASE("a configuration error has its location at the start of a line") {
  Project project;
  project.configure("jobs: {a: {rn: x}}");

  CHECK_THAT(project.assay({"run"}, {.status = 2}).err, StartsWith("assay: ") && Contains("\nassay.yml:1:12: "));
}

TEST_CASE("closed standard descriptors harm nothing") {
  Project project;
  project.configure_build("echo out; echo err >&2");
  project.sh(shell_quote(assay_binary()) + " run <&- >&- 2>&-");

  CHECK(project.restored());
}

TEST_CASE("a command whose output cannot be written fails") {
  const Project project;

  CHECK_THAT(project.sh(shell_quote(assay_binary()) + " --help 2>&1 >/dev/full", {.status = 1}),
             Contains("No space left"));
}

TEST_CASE("the man page is well formed and covers the commands") {
  const Project project;
  project.write("assay.1", project.assay({"manual"}).out);

  CHECK(project.sh("mandoc -T lint -W error assay.1").empty());
  CHECK_THAT(project.sh("mandoc -T ascii assay.1 | sed 's/.\b//g'"),
             Contains("assay cache stats") && Contains("--junit FILE") && Contains("EXIT STATUS"));
}

}  // namespace
}  // namespace assay::test
