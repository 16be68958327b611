// Checks a request against its route.
#include <algorithm>
#include <set>

#include "serve/api/route.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

using ParameterKind = ApiParameter::Kind;

template <typename... Args>
[[noreturn]] void refuse_request(fmt::format_string<Args...> format, Args&&... args) {
  throw HttpError(HttpStatus::bad_request, format, std::forward<Args>(args)...);
}

/// Finds a parameter, and notes in `given` that it has come.
const ApiParameter& take_parameter(const std::vector<ApiParameter>& known, const std::string& name,
                                   std::set<std::string>& given) {
  const auto found = std::ranges::find(known, name, &ApiParameter::name);
  if (found == known.end()) {
    refuse_request("this route takes no '{}'", printable(name));
  }
  if (!given.insert(name).second) {
    refuse_request("'{}' is given twice", name);
  }
  return *found;
}

bool is_plain_text(const Json& value) {
  const auto* text = value.get_ptr<const std::string*>();
  return text != nullptr && !text->empty() && text->find('\0') == std::string::npos;
}

void check_value(const ApiParameter& parameter, const Json& value) {
  if (parameter.kind == ParameterKind::text && !is_plain_text(value)) {
    refuse_request("'{}' must be text that is not empty", parameter.name);
  }
  if (parameter.kind == ParameterKind::flag && !value.is_boolean()) {
    refuse_request("'{}' must be true or false", parameter.name);
  }
  if (parameter.kind == ParameterKind::names && !(value.is_array() && std::ranges::all_of(value, is_plain_text))) {
    refuse_request("'{}' must be a list of names", parameter.name);
  }
}

/// Keys and depth are checked while parsing, so no body costs more than its length.
Json parse_body(const ApiRoute& route, const std::string& body) {
  std::set<std::string> given;
  const auto check = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    const bool opens = event == Json::parse_event_t::object_start || event == Json::parse_event_t::array_start;
    if (opens && depth > (event == Json::parse_event_t::array_start ? 1 : 0)) {
      refuse_request("the body is nested more deeply than this route takes");
    }
    if (event == Json::parse_event_t::key) {
      take_parameter(route.body, parsed, given);
    }
    return true;
  };

  try {
    return body.empty() ? Json::object() : Json::parse(body, check);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    refuse_request("the body is not JSON: {}", printable(message.substr(message.find(' ') + 1, 200)));
  }
}

}  // namespace

Json ApiParameter::default_value() const {
  if (kind == Kind::number) {
    return most_by_default ? most : 0;
  }
  return kind == Kind::flag ? Json(false) : Json();
}

std::uint64_t checked_number(const ApiParameter& parameter, std::string_view text) {
  const auto number = whole_number(text, parameter.most);
  if (!number) {
    refuse_request("'{}' must be a whole number from 0 to {}", parameter.name, parameter.most);
  }
  return *number;
}

Json checked_values(const ApiRoute& route, const HttpRequest& request) {
  Json values = parse_body(route, request.body);
  if (!values.is_object()) {
    refuse_request("the body must be a JSON object");
  }

  std::set<std::string> given;
  for (const auto& [name, text] : request.query) {
    const ApiParameter& parameter = take_parameter(route.query, name, given);
    values[name] = parameter.kind == ParameterKind::number ? Json(checked_number(parameter, text)) : Json(text);
  }

  for (const auto* parameters : {&route.query, &route.body}) {
    for (const ApiParameter& parameter : *parameters) {
      if (parameter.required() && !values.contains(parameter.name)) {
        refuse_request("'{}' is missing", parameter.name);
      }
      check_value(parameter, values.emplace(parameter.name, parameter.default_value()).first.value());
    }
  }
  return values;
}

}  // namespace assay
