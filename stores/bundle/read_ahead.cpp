#include "stores/bundle/read_ahead.hpp"

#include <array>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>

namespace assay {
namespace {

class ReadAhead {
 public:
  explicit ReadAhead(ByteSource source) : source_(std::move(source)), thread_(&ReadAhead::fill, this) {}

  ReadAhead(const ReadAhead&) = delete;
  ReadAhead& operator=(const ReadAhead&) = delete;

  ~ReadAhead() {
    announce([this] { is_over_ = true; });
    thread_.join();
  }

  std::string_view next() {
    std::unique_lock lock(mutex_);
    moved_.wait(lock, [this] { return taken_ < filled_ || is_over_; });
    if (taken_ < filled_) {
      moved_.notify_all();
      return ring_.at(taken_++ % ring_.size());
    }

    if (fault_) {
      std::rethrow_exception(fault_);
    }
    return {};
  }

 private:
  void announce(const std::function<void()>& change) {
    const std::scoped_lock lock(mutex_);
    change();
    moved_.notify_all();
  }

  /// One slot stays free: the reader is still looking at the one that it took last.
  bool await_room() {
    std::unique_lock lock(mutex_);
    moved_.wait(lock, [this] { return filled_ - taken_ + 1 < ring_.size() || is_over_; });
    return !is_over_;
  }

  void fill() {
    try {
      for (std::string_view piece = source_(); !piece.empty() && await_room(); piece = source_()) {
        ring_.at(filled_ % ring_.size()) = piece;
        announce([this] { ++filled_; });
      }
    } catch (...) {
      fault_ = std::current_exception();
    }
    announce([this] { is_over_ = true; });
  }

  ByteSource source_;
  std::array<std::string, 16> ring_;
  std::exception_ptr fault_;

  std::mutex mutex_;
  std::condition_variable moved_;
  std::size_t filled_ = 0;
  std::size_t taken_ = 0;
  bool is_over_ = false;
  std::thread thread_;  ///< Last, since it uses all the rest.
};

}  // namespace

ByteSource read_ahead(ByteSource source) {
  return [ahead = std::make_shared<ReadAhead>(std::move(source))] { return ahead->next(); };
}

}  // namespace assay
