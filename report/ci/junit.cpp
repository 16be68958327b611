// JUnit XML: one test case for each job.
#include <fmt/ranges.h>
#include <pugixml.hpp>

#include <limits>

#include "report/ci/documents.hpp"
#include "report/wording.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

class XmlText : public pugi::xml_writer {
 public:
  void write(const void* bytes, std::size_t size) override { text.append(static_cast<const char*>(bytes), size); }

  std::string text;
};

/// `printable` leaves two characters that XML has no way to hold, U+FFFE and U+FFFF.
std::string xml_safe(std::string printable_text) {
  for (const std::string_view forbidden : {"\xEF\xBF\xBE", "\xEF\xBF\xBF"}) {
    for (std::size_t at = 0; (at = printable_text.find(forbidden, at)) != std::string::npos;) {
      printable_text.replace(at, forbidden.size(), "\xEF\xBF\xBD");
    }
  }
  return printable_text;
}

void set_attribute(pugi::xml_node node, const char* name, std::string_view value) {
  node.append_attribute(name) = xml_safe(printable(value)).c_str();
}

std::string junit_seconds(Duration duration) {
  return fmt::format("{:.3f}", std::chrono::duration<double>(duration).count());
}

std::string junit_failure_text(const FinishedRun& run, JobIndex job) {
  std::string text;
  for (const Problem& problem : run.report.results[job].problems) {
    text += problem.severity == Severity::error ? describe_problem(problem) + '\n' : "";
  }

  const std::vector<std::string> tail = run.tails.lines(job, std::numeric_limits<std::size_t>::max());
  return fmt::format("{}{}{}", text, text.empty() ? "" : "\n", fmt::join(tail, "\n"));
}

void add_test_case(pugi::xml_node suite, const FinishedRun& run, JobIndex job) {
  const JobResult& result = run.report.results[job];
  pugi::xml_node test = suite.append_child("testcase");
  set_attribute(test, "name", run.plan.jobs[job].name);
  set_attribute(test, "classname", "assay");
  set_attribute(test, "time", junit_seconds(result.duration));

  if (result.state == JobState::passed) {
    test.append_child("system-out").text() = xml_safe(describe_result(result)).c_str();
  } else if (is_failure(result.state)) {
    pugi::xml_node failure = test.append_child(result.state == JobState::error ? "error" : "failure");
    set_attribute(failure, "message", describe_result(result));
    set_attribute(failure, "type", name_of(result.state));
    failure.text() = xml_safe(junit_failure_text(run, job)).c_str();
  } else {
    set_attribute(test.append_child("skipped"), "message", describe_result(result));
  }
}

}  // namespace

std::string junit_document(const FinishedRun& run) {
  pugi::xml_document document;
  pugi::xml_node declaration = document.append_child(pugi::node_declaration);
  set_attribute(declaration, "version", "1.0");
  set_attribute(declaration, "encoding", "UTF-8");

  pugi::xml_node suites = document.append_child("testsuites");
  pugi::xml_node suite = suites.append_child("testsuite");
  std::size_t errors = 0;
  for (const JobIndex job : reported_jobs(run.plan)) {
    add_test_case(suite, run, job);
    errors += run.report.results[job].state == JobState::error ? 1U : 0U;
  }

  const RunTotals totals = totals_of(run.plan, run.report);
  for (pugi::xml_node node : {suites, suite}) {
    set_attribute(node, "name", "assay");
    node.append_attribute("tests") = totals.jobs;
    node.append_attribute("failures") = totals.failed - errors;
    node.append_attribute("errors") = errors;
    set_attribute(node, "time", junit_seconds(run.report.duration));
  }
  suite.append_attribute("skipped") = totals.skipped + totals.cancelled + totals.not_selected;
  set_attribute(suite, "timestamp", format_timestamp(run.started_at));

  XmlText output;
  document.save(output, "  ");
  return std::move(output.text);
}

}  // namespace assay
