#include "jobs/config/schema.hpp"

#include "jobs/syntax/keys.hpp"
#include "support/json.hpp"

namespace assay {
namespace {

/// The types that hold no keys and no list of words of their own.
constexpr std::string_view plain_schema_types = R"json({
  "anything": {},
  "boolean": {"type": "boolean"},
  "word": {"type": ["string", "number", "boolean"]},
  "text": {"type": ["string", "number", "boolean"], "pattern": "\\S"},
  "texts": {"type": "array", "items": {"$ref": "#/definitions/text"}},
  "command": {"type": "array", "minItems": 1, "items": {"$ref": "#/definitions/word"}},
  "commands": {"type": "array", "items": {"$ref": "#/definitions/command"}},
  "variables": {"type": ["object", "null"], "additionalProperties": {"type": ["string", "number", "boolean", "null"]}},
  "matrix": {"type": ["object", "null"], "additionalProperties": {"$ref": "#/definitions/command"}},
  "version": {"enum": [1, "1"]},
  "duration": {"type": "string", "pattern": "^([0-9.]+ *([mM]([sS]|[iI][nN])?|[sShHdD]) *)+$"},
  "size": {"type": ["string", "number"], "minimum": 1, "pattern": "^[0-9.]+ *([kKmMgGtT][iI]?[bB]|[bB])? *$"},
  "jobs": {"type": ["object", "null"], "additionalProperties": {"$ref": "#/definitions/job"}},
  "checks": {"type": "object", "minProperties": 1, "additionalProperties": {"$ref": "#/definitions/check"}},
  "profiles": {"type": ["object", "null"], "additionalProperties": {"$ref": "#/definitions/profile"}},
  "dependencies": {"type": ["object", "null"], "additionalProperties": {"$ref": "#/definitions/texts"}},
  "package_source": {"anyOf": [{"const": "workspaces"}, {"$ref": "#/definitions/texts"}]},
  "matchers": {"type": "array", "items": {"anyOf": [{"type": "string"}, {"$ref": "#/definitions/matcher"}]}},
  "patterns": {"anyOf": [{"$ref": "#/definitions/pattern"}, {"type": "array", "items": {"$ref": "#/definitions/pattern"}}]},
  "file_location": {"anyOf": [
    {"$ref": "#/definitions/file_location_kind"},
    {"type": "array", "minItems": 1, "maxItems": 2,
     "items": [{"$ref": "#/definitions/file_location_kind"}, {"$ref": "#/definitions/text"}]}]}
})json";

/// `alternative` is the other type that may stand in the map's place.
Json map_schema(Keys keys, std::string_view alternative = "null") {
  Json schema{{"type", Json::array({"object", alternative})}, {"additionalProperties", false}};

  for (const Key& key : keys) {
    // In draft 7, a reference hides whatever stands beside it.
    const Json reference{{"$ref", "#/definitions/" + std::string(key.type)}};
    const Json property{{"description", key.help}, {"allOf", Json::array({reference})}};

    if (key.name.ends_with('*')) {
      schema["patternProperties"]['^' + std::string(key.name.substr(0, key.name.size() - 1))] = property;
    } else {
      schema["properties"][std::string(key.name)] = property;
    }
  }
  return schema;
}

Json number_schema(Bounds bounds) {
  return {{"type", "integer"}, {"minimum", bounds.least}, {"maximum", bounds.most}};
}

Json schema_definitions() {
  Json types = Json::parse(plain_schema_types);

  types["positive"] = number_schema(positive_bounds);
  types["retries"] = number_schema(retry_bounds);
  types["port"] = number_schema(port_bounds);
  types["group"] = number_schema(group_bounds);

  types["executor"]["enum"] = executor_names;
  types["severity"]["enum"] = severity_names;
  types["pattern_kind"]["enum"] = pattern_kinds;
  types["file_location_kind"]["enum"] = file_location_kinds;

  types["cache_settings"] = map_schema(cache_setting_keys);
  types["job"] = map_schema(job_keys);
  types["check"] = map_schema(check_keys);
  types["cache_rules"] = map_schema(cache_rule_keys, "boolean");
  types["service"] = map_schema(service_keys, "boolean");
  types["ready"] = map_schema(ready_keys);
  types["packages"] = map_schema(package_keys);
  types["profile"] = map_schema(profile_keys);
  types["matcher"] = map_schema(matcher_keys);
  types["pattern"] = map_schema(pattern_keys);

  for (const char* never_empty : {"ready", "profile", "matcher", "pattern"}) {
    types[never_empty]["type"] = "object";
  }
  types["pattern"]["required"] = Json::array({"regexp"});
  types["profile"]["required"] = Json::array({"checks"});
  return types;
}

}  // namespace

std::string configuration_schema() {
  Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", "Assay's configuration"}};
  schema.update(map_schema(top_keys));
  schema["definitions"] = schema_definitions();
  return dump_json(schema);
}

}  // namespace assay
