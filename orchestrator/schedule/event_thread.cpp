#include "orchestrator/schedule/event_thread.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <csignal>

#include "support/descriptor.hpp"

namespace assay {
namespace {

constexpr Duration batch_interval = std::chrono::milliseconds(8);

}  // namespace

EventThread::EventThread(EventSink& sink) : sink_(sink), thread_([this] { deliver(); }) {}

EventThread::~EventThread() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  changed_.notify_one();
  thread_.join();
}

void EventThread::send(Event event) {
  call_later([event = std::move(event)](EventSink& sink) { sink.on(event); });
}

void EventThread::call_later(Call call) {
  std::unique_lock lock(mutex_);
  calls_.push_back(std::move(call));
  if (std::exchange(asleep_, false)) {
    lock.unlock();
    changed_.notify_one();
  }
}

void EventThread::call_now(Call call) {
  {
    const std::scoped_lock lock(mutex_);
    calls_.push_back(std::move(call));
    urgent_ = true;
  }
  changed_.notify_one();
}

bool EventThread::take_batch(std::vector<Call>& batch, bool unflushed) {
  std::unique_lock lock(mutex_);
  if (!unflushed) {
    asleep_ = calls_.empty();
    changed_.wait(lock, [&] { return closing_ || !calls_.empty(); });
    asleep_ = false;
  }
  changed_.wait_for(lock, batch_interval, [&] { return closing_ || urgent_; });

  urgent_ = false;
  batch.swap(calls_);
  return !closing_ || !batch.empty();
}

void EventThread::deliver() {
  std::vector<Call> batch;
  Stopwatch since_flush;
  bool unflushed = false;

  while (take_batch(batch, unflushed)) {
    ++steps_;
    for (const Call& call : batch) {
      call(sink_);
    }
    batch.clear();

    unflushed = since_flush.elapsed() < batch_interval;
    if (!unflushed) {
      sink_.flush();
      since_flush = {};
    }
    ++steps_;
  }
}

void EventThread::free_if_stuck() {
  const std::uint64_t steps = steps_;
  if (std::exchange(steps_seen_, steps) != steps || steps % 2 == 0) {
    return;
  }

  const Descriptor nowhere(::open("/dev/null", O_WRONLY | O_CLOEXEC));
  ::dup2(nowhere.get(), STDOUT_FILENO);
  ::dup2(nowhere.get(), STDERR_FILENO);

  // The blocked write is interrupted, and its next try finds the new descriptor.
  struct sigaction interrupt{};
  interrupt.sa_handler = [](int) {};
  ::sigaction(SIGURG, &interrupt, nullptr);
  ::pthread_kill(thread_.native_handle(), SIGURG);
}

}  // namespace assay
