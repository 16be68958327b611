#include "serve/http/server.hpp"

#include <microhttpd.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <algorithm>
#include <charconv>
#include <memory>
#include <thread>

#include "serve/limits.hpp"
#include "support/descriptor.hpp"
#include "support/diagnostics.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

constexpr std::size_t streamed_block_size = 64 << 10;
constexpr std::chrono::milliseconds idle_source_pause{50};

constexpr const char* content_policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

/// A request whose body is on its way.
struct HttpExchange {
  HttpRequest request;
  std::uint64_t body_size = 0;
};

class StreamedBody {
 public:
  StreamedBody(BodySource source, const std::atomic<bool>& closing) : source_(std::move(source)), closing_(closing) {}

  static ssize_t read(void* self, std::uint64_t /*position*/, char* buffer, std::size_t room) {
    try {
      return static_cast<StreamedBody*>(self)->fill({buffer, room});
    } catch (const std::exception& error) {
      diagnose("a reply was cut short: {}", error.what());
      return MHD_CONTENT_READER_END_WITH_ERROR;
    }
  }

  static void destroy(void* self) { std::default_delete<StreamedBody>()(static_cast<StreamedBody*>(self)); }

 private:
  ssize_t fill(std::span<char> buffer) {
    while (sent_ == piece_.size()) {
      auto next = closing_ ? std::nullopt : source_();
      if (!next) {
        return closing_ ? MHD_CONTENT_READER_END_WITH_ERROR : MHD_CONTENT_READER_END_OF_STREAM;
      }

      piece_ = *std::move(next);
      sent_ = 0;
      if (piece_.empty()) {
        std::this_thread::sleep_for(idle_source_pause);
      }
    }

    const std::size_t count = piece_.copy(buffer.data(), buffer.size(), sent_);
    sent_ += count;
    return static_cast<ssize_t>(count);
  }

  BodySource source_;
  const std::atomic<bool>& closing_;
  std::string piece_;
  std::size_t sent_ = 0;
};

MHD_Response* create_response(HttpReply& reply, const std::atomic<bool>& closing) {
  if (!reply.source) {
    return MHD_create_response_from_buffer(reply.body.size(), reply.body.data(), MHD_RESPMEM_MUST_COPY);
  }
  auto body = std::make_unique<StreamedBody>(std::move(reply.source), closing);
  return MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, streamed_block_size, &StreamedBody::read, body.release(),
                                           &StreamedBody::destroy);
}

MHD_Result send_reply(MHD_Connection* connection, HttpReply reply, const std::atomic<bool>& closing) {
  const std::unique_ptr<MHD_Response, decltype(&MHD_destroy_response)> response(create_response(reply, closing),
                                                                                &MHD_destroy_response);
  if (!response) {
    return MHD_NO;
  }

  if (!reply.type.empty()) {
    reply.headers.emplace_back("Content-Type", reply.type);
  }
  reply.headers.insert(reply.headers.end(), {{"Content-Security-Policy", content_policy},
                                             {"X-Content-Type-Options", "nosniff"},
                                             {"Cross-Origin-Resource-Policy", "same-origin"},
                                             {"Referrer-Policy", "same-origin"},
                                             {"Cache-Control", "no-store"}});
  for (const auto& [name, value] : reply.headers) {
    MHD_add_response_header(response.get(), name.c_str(), value.c_str());
  }
  return MHD_queue_response(connection, static_cast<unsigned>(reply.status), response.get());
}

MHD_Result collect_field(void* context, MHD_ValueKind kind, const char* key, std::size_t key_size, const char* value,
                         std::size_t value_size) {
  HttpRequest& request = *static_cast<HttpRequest*>(context);
  std::string name(key, key_size);
  const std::string text = value == nullptr ? std::string() : std::string(value, value_size);

  if (kind == MHD_GET_ARGUMENT_KIND) {
    request.query.emplace_back(std::move(name), text);
    return MHD_YES;
  }

  if (const auto [header, added] = request.headers.emplace(lower_case(name), text); !added) {
    header->second += ", " + text;
  }
  return MHD_YES;
}

void check_body_size(std::uint64_t size) {
  if (size > serve_limits::body_bytes) {
    throw HttpError(HttpStatus::too_large, "a request's body may have at most {} bytes", serve_limits::body_bytes);
  }
}

std::unique_ptr<HttpExchange> admit_exchange(const HttpHandler& handler, MHD_Connection* connection,
                                             HttpRequest request) {
  MHD_get_connection_values_n(connection, MHD_HEADER_KIND, &collect_field, &request);
  MHD_get_connection_values_n(connection, MHD_GET_ARGUMENT_KIND, &collect_field, &request);
  handler.admit(request);

  const std::string_view announced = request.header("content-length").value_or("0");
  std::uint64_t size = 0;
  std::from_chars(announced.begin(), announced.end(), size);
  check_body_size(size);
  return std::make_unique<HttpExchange>(std::move(request));
}

/// Called for the headers, for each piece of the body, and once more. Only the first and the last call may reply.
MHD_Result advance_exchange(void* context, MHD_Connection* connection, const char* path, const char* method,
                            const char* /*version*/, const char* piece, std::size_t* piece_size, void** state) {
  const auto& shared = *static_cast<HttpServer::Shared*>(context);
  auto* exchange = static_cast<HttpExchange*>(*state);

  try {
    if (exchange == nullptr) {
      *state = admit_exchange(shared.handler, connection, {.method = method, .path = path}).release();
      return MHD_YES;
    }

    if (const std::size_t size = std::exchange(*piece_size, 0); size > 0) {
      exchange->body_size += size;
      exchange->request.body.append(piece, exchange->body_size <= serve_limits::body_bytes ? size : 0);
      return exchange->body_size <= 2 * serve_limits::body_bytes ? MHD_YES : MHD_NO;
    }

    check_body_size(exchange->body_size);
    return send_reply(connection, shared.handler.answer(exchange->request), shared.closing);
  } catch (const std::exception& error) {
    return send_reply(connection, error_reply(error), shared.closing);
  }
}

void forget_exchange(void* /*context*/, MHD_Connection* /*connection*/, void** state,
                     MHD_RequestTerminationCode /*reason*/) {
  std::default_delete<HttpExchange>()(static_cast<HttpExchange*>(std::exchange(*state, nullptr)));
}

/// Replaces a `port` of 0 with the one that was chosen.
Descriptor listen_on_loopback(std::uint16_t& port) {
  Descriptor listener(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  const int yes = 1;

  if (!listener || ::setsockopt(listener.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) != 0 ||
      ::bind(listener.get(), generic, size) != 0 || ::listen(listener.get(), SOMAXCONN) != 0 ||
      ::getsockname(listener.get(), generic, &size) != 0) {
    const int code = errno;
    throw UsageError("cannot listen on 127.0.0.1:{}: {}", port, std::generic_category().message(code));
  }

  port = ntohs(address.sin_port);
  return listener;
}

}  // namespace

HttpServer::HttpServer(std::uint16_t port, HttpHandler handler) : shared_{std::move(handler)}, port_(port) {
  constexpr unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC;
  const auto silence = static_cast<unsigned>(serve_limits::silence.count());

  daemon_ = MHD_start_daemon(flags, 0, nullptr, nullptr, &advance_exchange, &shared_,         //
                             MHD_OPTION_LISTEN_SOCKET, listen_on_loopback(port_).release(),   //
                             MHD_OPTION_NOTIFY_COMPLETED, &forget_exchange, nullptr,          //
                             MHD_OPTION_CONNECTION_LIMIT, serve_limits::connections,          //
                             MHD_OPTION_CONNECTION_MEMORY_LIMIT, serve_limits::header_bytes,  //
                             MHD_OPTION_CONNECTION_TIMEOUT, silence,                          //
                             MHD_OPTION_END);
  if (daemon_ == nullptr) {
    throw Error("cannot start the HTTP server");
  }
}

HttpServer::~HttpServer() {
  shared_.closing = true;
  MHD_stop_daemon(daemon_);
}

}  // namespace assay
