// What a real run writes for people, scripts and CI systems.
#include <fmt/core.h>
#include <pugixml.hpp>

#include "support/json.hpp"
#include "support/text.hpp"
#include "tests/harness/project.hpp"

namespace assay::test {
namespace {

/// `compile` passes with a warning and is cached. `noisy` fails after printing every byte and much markup.
void configure_noisy_run(const Project& project, const std::string& folder = ".") {
  std::string noise;
  for (int byte = 0; byte < 256; ++byte) {
    noise += static_cast<char>(byte);
  }
  project.write(folder + "/noise",
                noise + "\n]]><x a=\"&\xEF\xBF\xBF\xED\xA0\x80\n```\n</table>\n::endgroup::\n\x1b[31mlast words");
  project.write(folder + "/assay.yml", R"(jobs:
  compile:
    run: "echo 'my src/a,b.c:2:7: warning: 100% <odd> [-Wodd]'"
    problems: [gcc]
    cache: {inputs: [noise], observe: false}
  noisy: {run: cat noise; exit 3, needs: [compile]}
  after: {run: 'true', needs: [noisy]}
  all: {needs: [after]}
)");
}

TEST_CASE("JUnit, SARIF and the trace are valid whatever a job prints, and label what was restored") {
  const Project project;
  configure_noisy_run(project);
  project.run({"compile"});
  const Json run =
      project.run({"--junit", "../new/junit.xml", "--sarif", "../s.json", "--trace", "../t.json"}, {.status = 1})
          .json();
  CHECK(run["totals"]["jobs"] == 3);
  CHECK(run["totals"]["restored"] == 1);

  project.sh("xmllint --noout ../new/junit.xml");
  pugi::xml_document junit;
  REQUIRE(junit.load_string(project.read("../new/junit.xml").c_str()));
  const auto found = [&](const char* path) { return pugi::xpath_query(path).evaluate_string(junit); };
  CHECK(found("concat(//testsuite/@tests, //testsuite/@failures, //testsuite/@skipped, count(//testcase))") == "3113");
  CHECK_THAT(found("//testcase[@name='noisy']/failure"), Contains("]]><x a=\"&") && EndsWith("\nlast words"));
  CHECK_THAT(found("//testcase[@name='compile']"), Contains("restored from cache"));

  const Json results = Json::parse(project.read("../s.json"))["runs"][0]["results"];
  REQUIRE(results.size() == 1);
  CHECK(results[0]["ruleId"] == "-Wodd");
  CHECK(results[0]["level"] == "warning");
  CHECK(
      results[0]["locations"][0]["physicalLocation"].dump() ==
      R"({"artifactLocation":{"uri":"my%20src/a%2Cb.c","uriBaseId":"%SRCROOT%"},"region":{"startLine":2,"startColumn":7}})");

  const Json trace = Json::parse(project.read("../t.json"));
  Words bars;
  for (const Json& event : trace["traceEvents"]) {
    if (event["ph"] == "X") {
      bars.push_back(event["name"].get<std::string>() + ": " + event["cat"].get<std::string>());
    }
  }
  CHECK(bars == Words{"compile: restored from cache", "noisy: failed"});
}

TEST_CASE("a report that could not be written is refused before anything runs") {
  Project project;
  project.configure_build("true");
  project.write("kept.xml", "kept");

  CHECK_THAT(project.run({"--junit", "."}, {.status = 2}).err, Contains("Is a directory"));
  CHECK_THAT(project.run({"--trace", "kept.xml/t.json"}, {.status = 2}).err, Contains("Not a directory"));
  CHECK_THAT(project.run({"--junit", "kept.xml", "--sarif", "./kept.xml"}, {.status = 2}).err, Contains("two reports"));
  CHECK(project.executions() == 0);
  CHECK(project.read("kept.xml") == "kept");

  CHECK_THAT(project.run({"--junit", "/dev/full"}, {.status = 1}).err, Contains("cannot write /dev/full"));
}

TEST_CASE("GitHub Actions gets groups, annotations from the checkout's top, and a step summary") {
  Project project;
  configure_noisy_run(project, "app");
  project.write("../summary.md", "earlier");
  project.env()["GITHUB_ACTIONS"] = "true";
  project.env()["GITHUB_WORKSPACE"] = project.root();
  project.env()["GITHUB_STEP_SUMMARY"] = project.path("../summary.md");

  const std::string log = project.assay({"run"}, {.status = 1, .folder = "app"}).out;
  CHECK_THAT(log, StartsWith("::group::compile\n"));
  CHECK_THAT(log, Contains("\n::warning file=app/my src/a%2Cb.c,line=2,col=7,title=compile%3A -Wodd::100%25 <odd>\n"));
  CHECK_THAT(log, Contains("\n::error title=noisy::failed with exit code 3") && EndsWith("%0Alast words\n"));
  CHECK_THAT(project.read("../summary.md"), StartsWith("earlier\n### Assay: Failed\n") &&
                                                Contains("|---|\n| noisy | failed") &&
                                                Contains("\n    ```\n    </table>\n"));

  const Finished json = project.run({}, {.status = 1, .folder = "app"});
  CHECK(json.job("compile")["restored"] == true);
  CHECK_THAT(json.err, StartsWith("::group::compile (restored from cache)\n"));
}

TEST_CASE("a notification says what was restored, and its failure is only a warning") {
  Project project;
  project.configure_build("true");
  project.warm_up();
  const std::string sender = project.home() + "/bin/notify-send";

  project.write(sender, "#!/bin/sh\nprintf '%s\\n' \"$@\" > \"$HOME/sent\"\n", 0755);
  project.run({"--notify"});
  CHECK_THAT(project.read(project.home() + "/sent"), Contains("work: Passed\n") && Contains("1 restored from cache"));

  project.write(sender, "#!/bin/sh\necho no desktop >&2; exit 1\n", 0755);
  CHECK_THAT(project.run({"--notify"}).err, Contains("warning: no notification") && Contains("no desktop"));
}

TEST_CASE("a reader that closes our output early stops nothing") {
  const std::string mode = GENERATE("grouped", "stream", "raw");
  Project project;
  project.configure_build("seq 100000", "{inputs: [], observe: false}");
  project.sh(
      fmt::format("({} run --output {} 2>&1; echo $? > ../status) | head -n 1", shell_quote(assay_binary()), mode));

  CHECK(project.read("../status") == "0\n");
  CHECK(project.restored());
}

TEST_CASE("output that cannot be held is shown out of turn, not lost") {
  Project project;
  project.configure("jobs: {loud: {run: seq 300000; exit 1}}");
  const Finished finished =
      project.assay({"run", "--output", "errors"}, {.status = 1, .env = {{"TMPDIR", "/nowhere"}}});

  const std::vector<std::string_view> lines = split(finished.out, '\n');
  REQUIRE(lines.size() == 300000);
  for (std::size_t at = 0; at < lines.size(); ++at) {
    if (lines[at].substr(lines[at].rfind(' ') + 1) != std::to_string(at + 1)) {
      FAIL("line " << at + 1 << " is " << lines[at]);
    }
  }
}

}  // namespace
}  // namespace assay::test
