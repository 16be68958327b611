#include "sandbox/wakeup.hpp"

#include <asio/redirect_error.hpp>
#include <asio/use_awaitable.hpp>

namespace assay {

asio::awaitable<void> Wakeup::wait() {
  return wait_until(asio::steady_timer::time_point::max());
}

asio::awaitable<void> Wakeup::wait_at_most(Duration longest) {
  return wait_until(asio::steady_timer::clock_type::now() + longest);
}

asio::awaitable<void> Wakeup::wait_until(asio::steady_timer::time_point deadline) {
  std::error_code notified;
  auto token = asio::redirect_error(asio::use_awaitable, notified);
  timer_.expires_at(deadline);
  co_await timer_.async_wait(token);
}

}  // namespace assay
