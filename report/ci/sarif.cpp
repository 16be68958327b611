// SARIF: one result for each problem, and one notification for each job that failed.
#include <fmt/core.h>

#include <cctype>
#include <set>

#include "report/ci/documents.hpp"
#include "report/report_environment.hpp"
#include "report/wording.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

constexpr std::string_view sarif_base = "%SRCROOT%";

std::string uri_of_path(std::string_view path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char byte : path) {
    const auto code = static_cast<unsigned char>(byte);
    const bool plain = std::isalnum(code) != 0 || std::string_view("/-._~").find(byte) != std::string_view::npos;
    uri += plain ? std::string(1, byte) : fmt::format("%{:02X}", code);
  }
  return uri;
}

Json sarif_location(const Problem& problem, const SourceRoot& root) {
  const std::string path = root.locate(problem.file);
  Json place{{"artifactLocation", {{"uri", uri_of_path(path)}}}};
  if (!path.starts_with('/')) {
    place["artifactLocation"]["uriBaseId"] = sarif_base;
  }
  if (problem.line) {
    place["region"]["startLine"] = *problem.line;
  }
  if (problem.line && problem.column) {
    place["region"]["startColumn"] = *problem.column;
  }
  return {{"physicalLocation", std::move(place)}};
}

/// A problem without a code is filed under its job's name, since GitHub wants a rule for each.
Json sarif_result(const Problem& problem, const Job& job, bool restored, const SourceRoot& root) {
  return {{"ruleId", valid_utf8(problem.code.value_or(job.name))},
          {"level", problem.severity == Severity::info ? "note" : name_of(problem.severity)},
          {"message", {{"text", valid_utf8(problem.message)}}},
          {"locations", Json::array({sarif_location(problem, root)})},
          {"properties", {{"job", valid_utf8(job.name)}, {"origin", restored ? restored_label : "ran"}}}};
}

Json sarif_invocation(const FinishedRun& run) {
  Json failures = Json::array();
  for (const JobIndex job : reported_jobs(run.plan)) {
    if (const JobResult& result = run.report.results[job]; is_failure(result.state)) {
      const std::string text = printable(run.plan.jobs[job].name) + ": " + describe_result(result);
      failures.push_back({{"level", "error"}, {"message", {{"text", text}}}});
    }
  }

  return {{"executionSuccessful", run.report.passed()},
          {"startTimeUtc", format_timestamp(run.started_at)},
          {"endTimeUtc", format_timestamp(run.started_at + run.report.duration)},
          {"toolExecutionNotifications", std::move(failures)}};
}

}  // namespace

std::string sarif_document(const FinishedRun& run) {
  const SourceRoot root(run.plan.root);
  Json results = Json::array();
  Json rules = Json::array();
  std::set<std::string> known_rules;

  for (const JobIndex job : reported_jobs(run.plan)) {
    const JobResult& result = run.report.results[job];
    for (const Problem& problem : result.problems) {
      results.push_back(sarif_result(problem, run.plan.jobs[job], result.restored(), root));
      if (const auto rule = results.back()["ruleId"].get<std::string>(); known_rules.insert(rule).second) {
        rules.push_back({{"id", rule}});
      }
    }
  }

  const std::string base = uri_of_path(root.folder()) + (root.folder().ends_with('/') ? "" : "/");
  const Json analysis{{"tool", {{"driver", {{"name", "assay"}, {"version", ASSAY_VERSION}, {"rules", rules}}}}},
                      {"originalUriBaseIds", {{sarif_base, {{"uri", base}}}}},
                      {"invocations", Json::array({sarif_invocation(run)})},
                      {"results", std::move(results)}};
  return dump_json({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                    {"version", "2.1.0"},
                    {"runs", Json::array({analysis})}});
}

}  // namespace assay
