// How the scheduler's thread interrupts the one that talks to a node.
#pragma once

#include <sys/eventfd.h>

#include <algorithm>
#include <atomic>
#include <exception>

#include "support/descriptor.hpp"
#include "support/error.hpp"

namespace assay {

/// Thrown by a wait that a request has cut short.
class Interrupted : public std::exception {};

class StopRequest {
 public:
  enum class Level : std::uint8_t { none, terminate, kill };

  StopRequest() {
    if (!event_) {
      throw_errno("cannot make an event descriptor");
    }
  }

  void raise(Level level) {
    level_ = std::max(level_.load(), level);
    ::eventfd_write(event_.get(), 1);
  }

  [[nodiscard]] Level level() const { return level_; }

  /// Readable from a `raise` until the next `acknowledge`.
  [[nodiscard]] int descriptor() const { return event_.get(); }

  void acknowledge() const {
    eventfd_t count = 0;
    ::eventfd_read(event_.get(), &count);
  }

 private:
  std::atomic<Level> level_ = Level::none;
  Descriptor event_{::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
};

}  // namespace assay
