// Requests and replies, free of the HTTP library.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "support/error.hpp"

namespace assay {

enum class HttpStatus : std::uint16_t {
  ok = 200,
  accepted = 202,
  no_content = 204,
  bad_request = 400,
  unauthorized = 401,
  forbidden = 403,
  not_found = 404,
  method_not_allowed = 405,
  conflict = 409,
  gone = 410,
  too_large = 413,
  too_many = 429,
  internal = 500,
};

/// A request that cannot be met. Its message goes to the client.
class HttpError : public Error {
 public:
  template <typename... Args>
  HttpError(HttpStatus status, fmt::format_string<Args...> format, Args&&... args)
      : Error(format, std::forward<Args>(args)...), status_(status) {}

  [[nodiscard]] HttpStatus status() const { return status_; }

 private:
  HttpStatus status_;
};

struct HttpRequest {
  std::string method;
  std::string path;
  std::vector<std::pair<std::string, std::string>> query;

  /// By their names in lower case. The values of a repeated header are joined with commas.
  std::map<std::string, std::string, std::less<>> headers;
  std::string body;

  [[nodiscard]] std::optional<std::string_view> header(std::string_view name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? std::nullopt : std::optional<std::string_view>(found->second);
  }
};

/// The next piece of a body: empty if there is none just now, and nothing at the end. Runs on the client's own thread.
using BodySource = std::function<std::optional<std::string>()>;

struct HttpReply {
  HttpStatus status = HttpStatus::ok;
  std::string type;
  std::string body;
  BodySource source;  ///< In place of `body`.
  std::vector<std::pair<std::string, std::string>> headers;
};

/// The `code` of an error: "not_found".
std::string_view name_of(HttpStatus status);

/// The one shape of error. What is no `HttpError` is a conflict if the user can mend it, and else our own failure.
HttpReply error_reply(const std::exception& error);

}  // namespace assay
