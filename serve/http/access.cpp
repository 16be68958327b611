#include "serve/http/access.hpp"

#include "support/digest.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

/// A web site can make its own name lead to us, but it cannot be called by ours. The port is free, since a tunnel
/// such as `ssh -L` changes it.
bool names_loopback(std::string_view host) {
  const std::size_t colon = host.find_last_not_of("0123456789");
  const bool has_port = colon != std::string_view::npos && host[colon] == ':';
  const std::string_view name = has_port ? host.substr(0, colon) : host;
  return name == "127.0.0.1" || name == "[::1]" || lower_case(name) == "localhost";
}

bool bears_token(std::string_view authorization, std::string_view token) {
  constexpr std::string_view scheme = "bearer ";
  return lower_case(authorization.substr(0, scheme.size())) == scheme &&
         same_secret(sha256(authorization.substr(scheme.size())).view(), sha256(token).view());
}

}  // namespace

bool is_api_path(std::string_view path) {
  return path == "/api" || path.starts_with("/api/");
}

void check_access(const HttpRequest& request, std::string_view token) {
  const std::string_view host = request.header("host").value_or("");
  if (!names_loopback(host)) {
    throw HttpError(HttpStatus::forbidden, "the host '{}' is not 127.0.0.1 or localhost", printable(host));
  }

  const auto origin = request.header("origin");
  if (origin && lower_case(*origin) != "http://" + lower_case(host)) {
    throw HttpError(HttpStatus::forbidden, "the origin '{}' is not this server's own", printable(*origin));
  }

  if (is_api_path(request.path) && !bears_token(request.header("authorization").value_or(""), token)) {
    throw HttpError(HttpStatus::unauthorized, "send the server's token as 'Authorization: Bearer TOKEN'");
  }
}

}  // namespace assay
