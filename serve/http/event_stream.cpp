#include "serve/http/event_stream.hpp"

#include <memory>

#include "serve/limits.hpp"
#include "support/clock.hpp"

namespace assay {
namespace {

/// Only a write shows that a client has left, so a quiet stream sends a comment this often.
constexpr std::chrono::seconds heartbeat_interval{1};

}  // namespace

std::string format_event(std::string_view name, std::string_view data, std::string_view id) {
  return fmt::format("event: {}\n{}data: {}\n", name, id.empty() ? "" : fmt::format("id: {}\n", id), data);
}

HttpReply EventStreams::open(BodySource events) {
  const bool admitted = ++open_ <= serve_limits::event_streams;
  std::shared_ptr<std::atomic<unsigned>> place(&open_, [](auto* count) { --*count; });
  if (!admitted) {
    throw HttpError(HttpStatus::too_many, "at most {} event streams may be open", serve_limits::event_streams);
  }

  auto source = [place = std::move(place), events = std::move(events), quiet = std::optional<Stopwatch>()]() mutable {
    std::optional<std::string> piece = events();
    if (piece && piece->empty() && (!quiet || quiet->elapsed() >= heartbeat_interval)) {
      piece = ":\n\n";
    }
    if (piece && !piece->empty()) {
      quiet.emplace();
    }
    return piece;
  };
  return {.type = "text/event-stream", .source = std::move(source)};
}

}  // namespace assay
