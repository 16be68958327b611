#include "serve/api/openapi.hpp"

#include <algorithm>
#include <set>

namespace assay {
namespace {

Json parameter_schema(const ApiParameter& parameter) {
  Json text{{"type", "string"}, {"minLength", 1}};
  switch (parameter.kind) {
    case ApiParameter::Kind::number:
      return {{"type", "integer"}, {"minimum", 0}, {"maximum", parameter.most}, {"default", parameter.default_value()}};
    case ApiParameter::Kind::flag:
      return {{"type", "boolean"}, {"default", parameter.default_value()}};
    case ApiParameter::Kind::names:
      return {{"type", "array"}, {"items", text}};
    case ApiParameter::Kind::text:
      break;
  }
  return text;
}

Json describe_parameter(const ApiParameter& parameter, std::string_view place) {
  return {{"name", parameter.name},
          {"in", place},
          {"description", parameter.description},
          {"required", parameter.required()},
          {"schema", parameter_schema(parameter)}};
}

Json json_content(const Json& schema) {
  return {{"application/json", {{"schema", schema}}}};
}

Json describe_body(const std::vector<ApiParameter>& fields) {
  Json schema{{"type", "object"}, {"additionalProperties", false}};
  for (const ApiParameter& field : fields) {
    Json& property = schema["properties"][field.name] = parameter_schema(field);
    property["description"] = field.description;
    if (field.required()) {
      schema["required"].push_back(field.name);
    }
  }
  return {{"required", true}, {"content", json_content(schema)}};
}

Json describe_success(const ApiRoute& route) {
  Json response{{"description", route.summary}};
  for (const auto& [event, schema] : route.events) {
    Json& stream = response["content"]["text/event-stream"];
    stream["schema"] = {{"type", "string"}};
    stream["x-events"][event] = schema_reference(schema);
  }

  if (!route.schema.empty()) {
    response["content"] = json_content(schema_reference(route.schema));
  } else if (route.events.empty() && route.status != HttpStatus::no_content) {
    response["content"]["application/octet-stream"] = Json::object();
  }
  return response;
}

Json describe_operation(const ApiRoute& route) {
  Json operation{{"operationId", route.name}, {"summary", route.summary}};
  if (route.path.find("{run}") != std::string::npos) {
    operation["parameters"].push_back(describe_parameter({.name = "run", .description = "A run's `id`"}, "path"));
  }
  for (const ApiParameter& parameter : route.query) {
    operation["parameters"].push_back(describe_parameter(parameter, "query"));
  }
  if (!route.body.empty()) {
    operation["requestBody"] = describe_body(route.body);
  }

  using enum HttpStatus;
  std::set<HttpStatus> errors{bad_request, unauthorized, forbidden, too_large, internal};
  errors.insert(route.errors.begin(), route.errors.end());

  Json& responses = operation["responses"];
  responses[std::to_string(static_cast<int>(route.status))] = describe_success(route);
  for (const HttpStatus error : errors) {
    responses[std::to_string(static_cast<int>(error))] = {{"$ref", "#/components/responses/Error"}};
  }
  return operation;
}

}  // namespace

Json schema_reference(std::string_view name) {
  return {{"$ref", fmt::format("#/components/schemas/{}", name)}};
}

Json openapi_document(const std::vector<ApiRoute>& routes) {
  Json document{{"openapi", "3.1.0"},
                {"info", {{"title", "Assay"}, {"summary", "The API of `assay serve`"}, {"version", "1"}}}};
  document["security"].push_back({{"token", Json::array()}});

  for (const ApiRoute& route : routes) {
    document["paths"][route.path][route.method == "GET" ? "get" : "post"] = describe_operation(route);
  }

  Json& components = document["components"];
  components["securitySchemes"]["token"] = {{"type", "http"}, {"scheme", "bearer"}};
  components["responses"]["Error"] = {{"description", "The request was not met"},
                                      {"content", json_content(schema_reference("Error"))}};
  components["schemas"] = api_schemas();
  return document;
}

}  // namespace assay
