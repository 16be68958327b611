// Server-sent events.
#pragma once

#include <atomic>
#include <string>
#include <string_view>

#include "serve/http/message.hpp"

namespace assay {

/// One event. `data` is a single line with its line end, and an empty `id` is left out.
std::string format_event(std::string_view name, std::string_view data, std::string_view id = {});

class EventStreams {
 public:
  /// A reply that sends what `events` gives. Throws `HttpError` if too many are open. This must outlive the reply.
  HttpReply open(BodySource events);

 private:
  std::atomic<unsigned> open_ = 0;
};

}  // namespace assay
