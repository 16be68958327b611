// A route as data. Dispatch, validation and the OpenAPI document all read this one description.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "serve/api/services.hpp"
#include "serve/http/message.hpp"
#include "support/json.hpp"

namespace assay {

/// The largest whole number that every reader of JSON holds exactly.
inline constexpr std::uint64_t largest_api_number = (std::uint64_t{1} << 53) - 1;

struct ApiParameter {
  /// Text must be given. A number is 0 unless given, a flag false, and a list of names must be given.
  enum class Kind : std::uint8_t { text, number, flag, names };

  std::string name;
  Kind kind = Kind::text;
  std::string description;
  std::uint64_t most = largest_api_number;
  bool most_by_default = false;

  [[nodiscard]] bool required() const { return kind == Kind::text || kind == Kind::names; }

  /// Null if it is required.
  [[nodiscard]] Json default_value() const;
};

/// A request that fits its route.
struct ApiCall {
  ApiServices& services;
  const HttpRequest& request;
  std::string run;  ///< What stood for `{run}` in the path.
  Json values;      ///< One for each parameter of the query and the body.

  [[nodiscard]] std::string text(const std::string& name) const { return values.at(name); }

  [[nodiscard]] std::uint64_t number(const std::string& name) const { return values.at(name); }
};

struct ApiRoute {
  std::string method;
  std::string path;
  std::string name;
  std::string summary;
  std::vector<ApiParameter> query;
  std::vector<ApiParameter> body;

  HttpStatus status = HttpStatus::ok;

  /// The reply is JSON of this schema, or these events with the schemas of their data, or else bytes.
  std::string schema;
  std::vector<std::pair<std::string, std::string>> events;

  /// Beyond those that any route can give.
  std::vector<HttpStatus> errors;
  HttpReply (*answer)(const ApiCall& call) = nullptr;
};

std::vector<ApiRoute> task_routes();
std::vector<ApiRoute> run_routes();
std::vector<ApiRoute> log_routes();

/// All of them, and the route of their description.
const std::vector<ApiRoute>& api_routes();

/// The values of a route's parameters. Throws `HttpError` for anything that is unknown, repeated, missing or wrong.
Json checked_values(const ApiRoute& route, const HttpRequest& request);

std::uint64_t checked_number(const ApiParameter& parameter, std::string_view text);

inline HttpReply json_reply(std::string text) {
  return {.type = "application/json", .body = std::move(text)};
}

inline HttpReply document_reply(const Json& document) {
  return json_reply(dump_json(document, -1));
}

}  // namespace assay
