// Carries events to the sink on a thread of its own, so that a slow reader never stalls timeouts or Ctrl-C.
//
// Plain events travel in batches, a few milliseconds apart. Output is not queued: the job that printed it waits for
// its call to be done, which is the back-pressure and keeps memory constant.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "jobs/events.hpp"

namespace assay {

class EventThread {
 public:
  using Call = std::function<void(EventSink&)>;

  explicit EventThread(EventSink& sink);
  EventThread(const EventThread&) = delete;
  EventThread& operator=(const EventThread&) = delete;
  ~EventThread();

  void send(Event event);

  /// With the next batch.
  void call_later(Call call);

  /// At once, after all that was sent before.
  void call_now(Call call);

  /// If the sink has been stuck in one batch since the last call, points our output at /dev/null to free it.
  void free_if_stuck();

 private:
  void deliver();
  bool take_batch(std::vector<Call>& batch, bool unflushed);

  EventSink& sink_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Call> calls_;
  bool urgent_ = false;
  bool asleep_ = false;  ///< With no time limit, so that only a notification wakes it.
  bool closing_ = false;

  std::atomic<std::uint64_t> steps_ = 0;  ///< Odd while inside the sink.
  std::uint64_t steps_seen_ = 0;
  std::thread thread_;
};

}  // namespace assay
