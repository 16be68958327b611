// The JSON Schema and the documentation agree with the reader.
#include "jobs/config/schema.hpp"

#include "jobs/syntax/keys.hpp"
#include "support/json.hpp"
#include "support/paths.hpp"
#include "tests/harness/project.hpp"
#include "tests/jobs/configured_folder.hpp"

namespace assay::test {
namespace {

/// It is valid with any one key left out, except those that both sides require.
constexpr std::string_view schema_specimen = R"json({
  "$schema": "x", "version": 1, "default": [], "x-mine": 1,
  "cache": {"dir": "c", "max_size": "2GB", "max_entries": 1, "max_glob_files": 1,
            "ignore": ["s"], "env": ["S"], "pass_env": ["T"]},
  "packages": {"from": ["p/*"], "dependencies": {}, "jobs": {
    "a": {"description": "d", "run": "x", "dir": "d", "env": {"A": "b"}, "needs": [], "timeout": "1m", "retries": 1,
          "cpus": 1, "locks": ["l"], "matrix": {"M": ["v"]},
          "cache": {"inputs": ["i"], "outputs": ["o"], "ignore": ["g"], "env": ["E"], "pass_env": ["P"],
                    "tools": [["t"]], "max_age": "7d", "network": true, "observe": true}},
    "b": {"argv": ["x"], "service": {"ready": {"port": 1, "timeout": "1s"}, "timeout": "1s"}},
    "c": {"script": "s", "service": {"ready": {"log": "x"}}},
    "d": {"service": {"ready": {"run": "x"}}, "problems": [{
      "base": "gcc", "severity": "info", "fileLocation": ["relative", "x"], "background": {}, "watching": {},
      "name": "n", "label": "l", "owner": "o", "source": "s", "applyTo": "a",
      "pattern": {"regexp": "(a)(b)(c)", "kind": "location", "file": 1, "location": 2, "line": 2, "column": 3,
                  "severity": 1, "code": 1, "message": 1, "loop": false, "endLine": 1, "endColumn": 1}}]}}},
  "jobs": {},
  "profiles": {"p": {"executor": "docker", "image": "i", "pass_env": ["A"], "tools": [["t"]],
                     "checks": {"c": {"run": "x", "cacheable": true}}}}
})json";

void collect_pointers(const Json& value, const Json::json_pointer& at, std::vector<Json::json_pointer>& pointers) {
  pointers.push_back(at);
  if (value.is_structured()) {
    for (const auto& item : value.items()) {
      collect_pointers(item.value(), at / item.key(), pointers);
    }
  }
}

/// The specimen with each of its values in turn replaced by one of each type.
Json specimen_variants() {
  const Json specimen = Json::parse(schema_specimen);
  std::vector<Json::json_pointer> pointers;
  collect_pointers(specimen, Json::json_pointer(), pointers);

  Json variants = Json::array({{{"change", "none"}, {"document", specimen}}});
  for (const Json::json_pointer& pointer : pointers) {
    for (const Json& other : Json::parse(R"([null, true, -1, 1, "word", [[[]]], {"unheard of": [[]]}])")) {
      Json document = specimen;
      document[pointer] = other;
      variants.push_back({{"change", pointer.to_string() + " = " + other.dump()}, {"document", document}});
    }
  }
  return variants;
}

/// By Ajv, a validator that editors use.
Json schema_verdicts(const Json& variants) {
  const Project project;
  project.write("schema.json", configuration_schema());
  project.write("variants.json", variants.dump());
  project.write("judge.cjs", R"(
    const accepts = new (require("ajv"))({ strictTypes: false, strictTuples: false }).compile(require("./schema.json"));
    console.log(JSON.stringify(require("./variants.json").map((variant) => accepts(variant.document))));
  )");
  return Json::parse(project.sh("node judge.cjs", {.env = {{"NODE_PATH", node_modules()}}}));
}

/// What the reader alone can know: the meaning of names, and rules that span keys.
bool is_beyond_schema(const std::string& mistakes) {
  const auto says = [&](const char* text) { return mistakes.find(text) != std::string::npos; };
  return says("there is no ") || says("`ready` needs one of") || says("is never cached") || says("has no command") ||
         says("lists workspaces") || says("`problemMatcher`");
}

}  // namespace

TEST_CASE("the committed schema is the one that assay prints") {
  CHECK(read_file(join_path(source_folder(), "docs/assay.schema.json")) == Project().assay({"schema"}).out);
}

TEST_CASE("the schema and the reader accept the same values for every key") {
  const Json variants = specimen_variants();
  const Json verdicts = schema_verdicts(variants);
  const ConfiguredFolder folder;
  folder.write("p/q/file", "");
  REQUIRE(folder.mistakes(schema_specimen, "assay.json").empty());

  for (std::size_t at = 0; at < variants.size(); ++at) {
    const std::string mistakes = folder.mistakes(variants[at]["document"].dump(), "assay.json");
    CAPTURE(variants[at]["change"], mistakes);
    CHECK((verdicts[at].get<bool>() ? mistakes.empty() || is_beyond_schema(mistakes) : !mistakes.empty()));
  }
}

TEST_CASE("every key is in the schema's specimen and in the manual") {
  const std::string manual = read_file(join_path(source_folder(), "docs/configuration.md"));
  const std::initializer_list<Keys> own{top_keys,     cache_setting_keys, job_keys,     check_keys,  cache_rule_keys,
                                        service_keys, ready_keys,         package_keys, profile_keys};
  for (const Keys keys : own) {
    for (const Key& key : keys) {
      CHECK_THAT(manual, Contains('`' + std::string(key.name) + '`'));
    }
  }

  const Json definitions = Json::parse(configuration_schema())["definitions"];
  for (const Json& definition : definitions) {
    const Json properties = definition.value("properties", Json::object());
    for (const auto& property : properties.items()) {
      CHECK_THAT(std::string(schema_specimen), Contains('"' + property.key() + "\":"));
    }
  }
}

}  // namespace assay::test
