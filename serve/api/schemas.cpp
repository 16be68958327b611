// The shape of each document. An object has exactly the properties listed, so a test notices any drift.
#include <initializer_list>

#include "serve/api/openapi.hpp"

namespace assay {
namespace schema {
namespace {

using Properties = std::initializer_list<std::pair<std::string, Json>>;

Json of_type(std::string_view type, std::string_view description) {
  Json schema{{"type", type}};
  if (!description.empty()) {
    schema["description"] = description;
  }
  return schema;
}

Json text(std::string_view description = {}) {
  return of_type("string", description);
}

Json whole(std::string_view description = {}) {
  return of_type("integer", description);
}

Json flag(std::string_view description = {}) {
  return of_type("boolean", description);
}

Json moment() {
  return text("RFC 3339, in UTC");
}

Json word(const std::vector<std::string_view>& words) {
  return {{"enum", words}};
}

Json nullable(const Json& schema) {
  return {{"anyOf", Json::array({schema, of_type("null", {})})}};
}

Json list(const Json& items, std::string_view description = {}) {
  Json schema = of_type("array", description);
  schema["items"] = items;
  return schema;
}

Json extended(Json schema, Properties properties) {
  for (const auto& [name, property] : properties) {
    schema["properties"][name] = property;
    schema["required"].push_back(name);
  }
  return schema;
}

Json object(Properties properties) {
  return extended({{"type", "object"}, {"additionalProperties", false}}, properties);
}

Json job_kind() {
  return word({"command", "group", "service"});
}

Json cache_status() {
  return word({"hit", "miss", "off", "refused"});
}

Json severity() {
  return word({"error", "warning", "info"});
}

void add_jobs(Json& schemas) {
  schemas["JobState"] = word({"waiting", "running", "ready", "passed", "failed", "timed_out", "skipped", "cancelled",
                              "not_selected", "error"});
  schemas["Problem"] = object({{"file", text()},
                               {"line", nullable(whole())},
                               {"column", nullable(whole())},
                               {"severity", severity()},
                               {"message", text()},
                               {"code", nullable(text())}});
  schemas["CacheReport"] = object({{"status", cache_status()},
                                   {"reason", nullable(text("Why it missed, or was not stored"))},
                                   {"stored", flag()},
                                   {"refusal", nullable(text("The kind of reason for which it was not stored"))}});
  schemas["Job"] = object({{"name", text()},
                           {"state", schema_reference("JobState")},
                           {"exit_code", nullable(whole())},
                           {"restored", flag()},
                           {"flaky", flag()},
                           {"attempts", whole()},
                           {"detail", nullable(text())},
                           {"started_ms", nullable(whole("Since the start of the run"))},
                           {"duration_ms", whole("0 until it ends")},
                           {"saved_ms", whole()},
                           {"cache", nullable(schema_reference("CacheReport"))},
                           {"problems", list(schema_reference("Problem"))},
                           {"omitted_problems", whole("How many more the history had no room for")},
                           {"kind", job_kind()},
                           {"requested", flag()},
                           {"needs", list(text())}});
}

void add_runs(Json& schemas) {
  const Json counts = object({{"jobs", whole("Without groups and jobs that were not selected")},
                              {"passed", whole("With those that were restored")},
                              {"failed", whole()},
                              {"restored", whole()},
                              {"missed", whole("Cached jobs that had to run")}});
  const Json summary = object({{"id", text()},
                               {"title", text("What was asked for, in a few words")},
                               {"state", word({"running", "passed", "failed", "cancelled", "lost"})},
                               {"started_at", moment()},
                               {"duration_ms", whole()},
                               {"executed_ms", whole("The sum over the jobs that really ran")},
                               {"saved_ms", whole("The sum over the jobs that were restored")},
                               {"counts", counts}});
  const Json outcome = object({{"name", text()}, {"state", schema_reference("JobState")}, {"restored", flag()}});

  schemas["RunSummary"] = summary;
  schemas["RunList"] = object({{"runs", list(schema_reference("RunSummary"), "Newest first")}});
  schemas["Run"] = extended(summary, {{"jobs", list(schema_reference("Job"), "Each after those that it needs")},
                                      {"critical_path", list(text(), "First to last; empty until the run ends")},
                                      {"notices", list(object({{"severity", severity()}, {"text", text()}}))}});
  schemas["RunOutcome"] = extended(summary, {{"jobs", list(outcome)}});
  schemas["RunId"] = object({{"id", nullable(text("Null if the run could not write its journal"))}});
}

void add_logs(Json& schemas) {
  const Json of_job = object({{"job", text()}, {"restored", flag()}});
  const Json pace = object({{"at_ms", whole()}, {"lines", whole()}});
  const Json line = object({{"text", text("With its colour sequences")}, {"at_ms", whole("When it was complete")}});

  schemas["LogOutline"] = extended(of_job, {{"bytes", whole()},
                                            {"lines", whole()},
                                            {"duration_ms", whole("When the last output came")},
                                            {"finished", flag()},
                                            {"cut", flag("The history had no room for the rest")},
                                            {"restarts", whole("Each one began the log afresh")},
                                            {"pace", list(pace, "How many lines had been printed by when")}});
  schemas["LogLines"] = extended(of_job, {{"lines", list(line)}});
  schemas["LogMatches"] = extended(of_job, {{"count", whole("In the whole log")}, {"lines", list(whole(), "From 0")}});
  schemas["LogOutput"] = object({{"stream", word({"out", "err"})}, {"at_ms", whole()}, {"text", text()}});
  schemas["LogRestart"] = object({{"restarts", whole()}});
  schemas["LogEnd"] = extended(of_job, {{"state", schema_reference("JobState")}, {"cut", flag()}});
}

void add_tasks(Json& schemas) {
  const Json latest = object({{"run", text()}, {"state", schema_reference("JobState")}});
  const Json task = object({{"name", text()},
                            {"description", text()},
                            {"kind", job_kind()},
                            {"argv", list(text())},
                            {"dir", text()},
                            {"needs", list(text())},
                            {"cached", flag()},
                            {"default", flag()},
                            {"restored", flag("In its latest run")},
                            {"latest", nullable(latest)}});
  const Json answer = object({{"name", text()},
                              {"restored", flag("Whether it would be")},
                              {"status", cache_status()},
                              {"reason", nullable(text())},
                              {"differences", list(text())},
                              {"last_refusal", nullable(text())}});

  schemas["Tasks"] = object({{"root", text()}, {"jobs", list(task)}});
  schemas["Why"] = object({{"restored", flag("Whether all would be")}, {"jobs", list(answer)}});
}

void add_cache(Json& schemas) {
  Json not_stored = of_type("object", "For each kind of reason, how often a job that passed was not stored");
  not_stored["additionalProperties"] = whole();
  const Json entry = object({{"key", text()},
                             {"label", text()},
                             {"created_at", moment()},
                             {"last_hit_at", nullable(moment())},
                             {"exit_code", whole()},
                             {"size_bytes", whole()}});

  schemas["CacheStats"] = object({{"entries", whole()},
                                  {"bytes", whole()},
                                  {"hits", whole()},
                                  {"misses", whole()},
                                  {"saved_ms", whole()},
                                  {"max_size", whole()},
                                  {"max_entries", whole("For each job")},
                                  {"dir", text()},
                                  {"not_stored", not_stored}});
  schemas["CacheEntries"] = object({{"entries", list(entry)}});
}

Json error() {
  const Json code = word({"bad_request", "unauthorized", "forbidden", "not_found", "method_not_allowed", "conflict",
                          "gone", "too_large", "too_many", "internal"});
  return object({{"error", object({{"code", code}, {"message", text()}})}});
}

}  // namespace
}  // namespace schema

Json api_schemas() {
  Json schemas{{"Error", schema::error()}, {"OpenApi", schema::of_type("object", "An OpenAPI 3.1 document")}};
  schema::add_tasks(schemas);
  schema::add_cache(schemas);
  schema::add_jobs(schemas);
  schema::add_runs(schemas);
  schema::add_logs(schemas);
  return schemas;
}

}  // namespace assay
