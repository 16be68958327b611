#include "fleet/slurm/remote_process.hpp"

#include <asio/post.hpp>

#include <deque>
#include <thread>

#include "sandbox/wakeup.hpp"

namespace assay {
namespace {

constexpr std::size_t most_unread_chunks = 16;

/// What the job's thread has left for the loop's.
struct RemoteQueue {
  std::mutex mutex;
  std::condition_variable room;
  bool started = false;
  std::deque<std::pair<Stream, std::string>> chunks;
  std::optional<Exit> exit;
};

class RemoteProcess final : public Process {
 public:
  RemoteProcess(asio::io_context& context, RemoteContext& remote, RemoteJob job)
      : context_(context),
        remote_(remote),
        wakeup_(std::make_shared<Wakeup>(context)),
        thread_(&RemoteProcess::work, this, std::move(job)) {}

  ~RemoteProcess() override {
    request(StopRequest::Level::kill);
    thread_.join();
  }

  asio::awaitable<void> started() override {
    while (!has_started()) {
      co_await wakeup_->wait();
    }
  }

  asio::awaitable<std::variant<Chunk, Exit>> next() override {
    for (;;) {
      auto taken = take();
      if (taken) {
        co_return *std::move(taken);
      }
      co_await wakeup_->wait();
    }
  }

  void terminate() override { request(StopRequest::Level::terminate); }

  void kill() override { request(StopRequest::Level::kill); }

 private:
  void request(StopRequest::Level level) {
    stop_.raise(level);
    remote_.cluster.wake();

    const std::scoped_lock lock(queue_.mutex);
    queue_.room.notify_all();
  }

  bool has_started() {
    const std::scoped_lock lock(queue_.mutex);
    return queue_.started || queue_.exit;
  }

  std::optional<std::variant<Chunk, Exit>> take() {
    const std::scoped_lock lock(queue_.mutex);
    if (queue_.chunks.empty()) {
      return std::exchange(queue_.exit, {});
    }

    current_ = std::move(queue_.chunks.front());
    queue_.chunks.pop_front();
    queue_.room.notify_all();
    return Chunk{current_.first, current_.second};
  }

  /// A job that is being stopped is never held back, or its node would not hear of that.
  void post(const std::function<void()>& leave_queue) {
    std::unique_lock lock(queue_.mutex);
    queue_.room.wait(lock, [this] {
      return queue_.chunks.size() < most_unread_chunks || stop_.level() != StopRequest::Level::none;
    });
    leave_queue();

    asio::post(context_, [weak = std::weak_ptr(wakeup_)] {
      if (const auto wakeup = weak.lock()) {
        wakeup->notify();
      }
    });
  }

  void work(RemoteJob job) {
    const RemoteListener listener{
        .on_start = [this] { post([this] { queue_.started = true; }); },
        .on_output =
            [this](const Chunk& chunk) { post([&] { queue_.chunks.emplace_back(chunk.stream, chunk.bytes); }); }};

    Exit exit = run_remotely(remote_, std::move(job), stop_, listener);
    post([&] { queue_.exit = std::move(exit); });
  }

  asio::io_context& context_;
  RemoteContext& remote_;
  std::shared_ptr<Wakeup> wakeup_;
  StopRequest stop_;
  RemoteQueue queue_;
  std::pair<Stream, std::string> current_;
  std::thread thread_;  ///< Last, since it uses all the rest.
};

class FailedProcess final : public Process {
 public:
  explicit FailedProcess(std::string error) : exit_{.error = std::move(error)} {}

  asio::awaitable<std::variant<Chunk, Exit>> next() override { co_return exit_; }

  void terminate() override {}

  void kill() override {}

 private:
  Exit exit_;
};

}  // namespace

std::unique_ptr<Process> start_remote_process(asio::io_context& context, RemoteContext& remote, RemoteJob job) {
  return std::make_unique<RemoteProcess>(context, remote, std::move(job));
}

std::unique_ptr<Process> failed_process(std::string error) {
  return std::make_unique<FailedProcess>(std::move(error));
}

}  // namespace assay
