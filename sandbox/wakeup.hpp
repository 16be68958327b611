// How a coroutine waits: it sleeps in a loop over its own condition, and whoever changes that condition wakes it.
//
// Nothing is ever cancelled in Asio's sense, so no await throws and no clean-up is skipped.
#pragma once

#include <asio/awaitable.hpp>
#include <asio/io_context.hpp>
#include <asio/steady_timer.hpp>

#include "support/clock.hpp"

namespace assay {

/// For one coroutine at a time, on the loop's thread.
class Wakeup {
 public:
  explicit Wakeup(asio::io_context& context) : timer_(context) {}

  asio::awaitable<void> wait();
  asio::awaitable<void> wait_at_most(Duration longest);

  void notify() { timer_.cancel(); }

 private:
  asio::awaitable<void> wait_until(asio::steady_timer::time_point deadline);

  asio::steady_timer timer_;
};

}  // namespace assay
