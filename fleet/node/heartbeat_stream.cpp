#include "fleet/node/heartbeat_stream.hpp"

#include <unistd.h>

#include "support/descriptor.hpp"

namespace assay {

HeartbeatStream::HeartbeatStream()
    : stream_([](std::string_view bytes) { write_all(STDOUT_FILENO, bytes); }, step_compression_level),
      thread_(&HeartbeatStream::send_heartbeats, this) {}

HeartbeatStream::~HeartbeatStream() {
  std::unique_lock lock(mutex_);
  is_ending_ = true;
  lock.unlock();

  ending_.notify_one();
  thread_.join();
}

void HeartbeatStream::send(StepRecord kind, std::string_view body) {
  const std::scoped_lock lock(mutex_);
  stream_.put(kind, body);
  stream_.flush();
}

void HeartbeatStream::put(StepRecord kind, std::string_view body) {
  const std::scoped_lock lock(mutex_);
  stream_.put(kind, body);
}

void HeartbeatStream::send_heartbeats() {
  std::unique_lock lock(mutex_);
  try {
    while (!ending_.wait_for(lock, heartbeat_interval, [this] { return is_ending_; })) {
      stream_.put(StepRecord::alive);
      stream_.flush();
    }
  } catch (const Error&) {
    // Nobody listens any more, as the step will find for itself.
  }
}

}  // namespace assay
