// libuv's loop, run by Asio's. Only the files that call libuv include its header.
#pragma once

#include <memory>
#include <string>

#include "jobs/job.hpp"

struct uv_loop_s;  // NOLINT(readability-identifier-naming): libuv's name

namespace asio {
class io_context;
}

namespace assay {

/// Callbacks run on the context's thread. Close every handle before this goes, and let it go before the context does.
class UvLoop {
 public:
  explicit UvLoop(asio::io_context& context);
  UvLoop(const UvLoop&) = delete;
  UvLoop& operator=(const UvLoop&) = delete;

  /// Runs the callbacks of handles that are closing.
  ~UvLoop();

  uv_loop_s* get();

  /// To follow each call into libuv, which starts to watch a descriptor only when its loop turns. Not from a callback.
  void turn();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// A child in a session of its own, with our standard error, and with `channel` as its descriptor 3.
class UvChild {
 public:
  UvChild(UvLoop& loop, const std::string& file, Arguments argv, int channel);
  UvChild(const UvChild&) = delete;
  UvChild& operator=(const UvChild&) = delete;

  /// Waits for its exit.
  ~UvChild();

 private:
  struct Handle;
  UvLoop& loop_;
  std::unique_ptr<Handle> handle_;
};

}  // namespace assay
