#include "serve/api/router.hpp"

#include <algorithm>
#include <map>

#include "serve/api/openapi.hpp"
#include "serve/api/route.hpp"
#include "serve/http/access.hpp"
#include "serve/page_files.hpp"
#include "support/diagnostics.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

/// If `path` fits `pattern`, what stands for its `{run}`.
std::optional<std::string> match_route(std::string_view pattern, std::string_view path) {
  constexpr std::string_view slot = "{run}";
  const std::size_t start = pattern.find(slot);
  if (start == std::string_view::npos || start >= path.size()) {
    return pattern == path ? std::optional<std::string>("") : std::nullopt;
  }

  const std::string run(path.substr(start, path.find('/', start) - start));
  return std::string(pattern).replace(start, slot.size(), run) == path ? std::optional(run) : std::nullopt;
}

HttpReply wrong_method(const HttpRequest& request, const std::string& allowed) {
  HttpReply reply =
      error_reply(HttpError(HttpStatus::method_not_allowed, "{} takes only {}", printable(request.path), allowed));
  reply.headers.emplace_back("Allow", allowed);
  return reply;
}

HttpReply answer_api(ApiServices& services, const HttpRequest& request) {
  for (const ApiRoute& route : api_routes()) {
    const auto run = match_route(route.path, request.path);
    if (!run) {
      continue;
    }
    if (route.method != request.method) {
      return wrong_method(request, route.method);
    }

    HttpReply reply = route.answer({services, request, *run, checked_values(route, request)});
    reply.status = route.status;
    return reply;
  }
  throw HttpError(HttpStatus::not_found, "there is no route {}; see /api/openapi.json", printable(request.path));
}

HttpReply answer_page(const HttpRequest& request) {
  static const std::map<std::string_view, std::string_view> types{
      {".html", "text/html"}, {".css", "text/css"}, {".js", "text/javascript"}, {".svg", "image/svg+xml"}};

  const std::string_view path = request.path == "/" ? std::string_view("/index.html") : request.path;
  const auto files = page_files();
  const auto file = std::ranges::find(files, path, &PageFile::path);
  if (file == files.end()) {
    throw HttpError(HttpStatus::not_found, "there is no page {}", printable(path));
  }
  if (request.method != "GET" && request.method != "HEAD") {
    return wrong_method(request, "GET, HEAD");
  }
  return {.type = fmt::format("{}; charset=utf-8", types.at(path.substr(path.rfind('.')))),
          .body = std::string(file->text)};
}

HttpReply describe_api(const ApiCall& /*call*/) {
  return json_reply(dump_json(openapi_document(api_routes())));
}

std::vector<ApiRoute> gather_routes() {
  std::vector<ApiRoute> routes;
  for (const auto group : {task_routes, run_routes, log_routes}) {
    std::ranges::move(group(), std::back_inserter(routes));
  }
  routes.push_back({.method = "GET",
                    .path = "/api/openapi.json",
                    .name = "describeApi",
                    .summary = "This document",
                    .schema = "OpenApi",
                    .answer = describe_api});
  return routes;
}

}  // namespace

const std::vector<ApiRoute>& api_routes() {
  static const std::vector<ApiRoute> routes = gather_routes();
  return routes;
}

HttpReply answer_request(ApiServices& services, const HttpRequest& request) {
  diagnose("{} {}", printable(request.method), printable(request.path));
  return is_api_path(request.path) ? answer_api(services, request) : answer_page(request);
}

}  // namespace assay
