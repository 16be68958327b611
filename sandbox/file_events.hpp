// Hints that a folder's entries have changed, from libuv's file events. A hint is only ever a reason to look.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "sandbox/uv_loop.hpp"

namespace assay {

class FileEvents {
 public:
  /// `on_hint` runs on the context's thread, with a folder as it was given to `watch`. It must not call this object.
  FileEvents(asio::io_context& context, std::string root, std::function<void(const std::string&)> on_hint);
  FileEvents(const FileEvents&) = delete;
  FileEvents& operator=(const FileEvents&) = delete;
  ~FileEvents();

  /// One folder from the root, without those below it. A folder that has gone or is unreadable is passed over. Throws
  /// an `Error` when the system's limit on watches is reached.
  void watch(const std::string& folder);
  void forget(const std::string& folder);

  /// Delivers, before it returns, the hints of all that has happened so far.
  void drain();

 private:
  struct Watch;

  struct Closer {
    void operator()(Watch* watch) const;
  };

  std::string root_;
  std::function<void(const std::string&)> on_hint_;
  UvLoop loop_;
  std::map<std::string, std::unique_ptr<Watch, Closer>> watches_;
};

}  // namespace assay
