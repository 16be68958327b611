#include "serve/http/message.hpp"

#include "support/json.hpp"

namespace assay {
namespace {

HttpStatus status_for_failure(const std::exception& error) {
  if (const auto* known = dynamic_cast<const HttpError*>(&error)) {
    return known->status();
  }
  return dynamic_cast<const UsageError*>(&error) != nullptr ? HttpStatus::conflict : HttpStatus::internal;
}

}  // namespace

std::string_view name_of(HttpStatus status) {
  using enum HttpStatus;
  static const std::map<HttpStatus, std::string_view> names{
      {ok, "ok"},
      {accepted, "accepted"},
      {no_content, "no_content"},
      {bad_request, "bad_request"},
      {unauthorized, "unauthorized"},
      {forbidden, "forbidden"},
      {not_found, "not_found"},
      {method_not_allowed, "method_not_allowed"},
      {conflict, "conflict"},
      {gone, "gone"},
      {too_large, "too_large"},
      {too_many, "too_many"},
      {internal, "internal"},
  };
  return names.at(status);
}

HttpReply error_reply(const std::exception& error) {
  const HttpStatus status = status_for_failure(error);
  const Json document{{"error", {{"code", name_of(status)}, {"message", error.what()}}}};

  HttpReply reply{.status = status, .type = "application/json", .body = dump_json(document, -1)};
  if (status == HttpStatus::unauthorized) {
    reply.headers.emplace_back("WWW-Authenticate", "Bearer");
  }
  return reply;
}

}  // namespace assay
