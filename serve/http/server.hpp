// HTTP on loopback, through libmicrohttpd. Each connection has a thread, so a slow client holds up only itself.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>

#include "serve/http/message.hpp"

struct MHD_Daemon;

namespace assay {

/// Both are called from many threads at once. What they throw becomes an `error_reply`.
struct HttpHandler {
  std::function<void(const HttpRequest&)> admit;  ///< Before any of the body is read.
  std::function<HttpReply(const HttpRequest&)> answer;
};

class HttpServer {
 public:
  /// Port 0 is any free one. Throws `UsageError` if the port cannot be had.
  HttpServer(std::uint16_t port, HttpHandler handler);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;

  /// Closes every connection, and waits for the answers that are being worked out.
  ~HttpServer();

  [[nodiscard]] std::uint16_t port() const { return port_; }

  struct Shared {
    HttpHandler handler;
    std::atomic<bool> closing = false;
  };

 private:
  Shared shared_;
  std::uint16_t port_ = 0;
  MHD_Daemon* daemon_ = nullptr;
};

}  // namespace assay
