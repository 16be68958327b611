#include "sandbox/file_events.hpp"

#include <uv.h>

#include "support/error.hpp"
#include "support/paths.hpp"

namespace assay {

struct FileEvents::Watch {
  uv_fs_event_t handle{};
  std::string folder;
  FileEvents* owner = nullptr;
};

/// libuv holds on to a handle until its loop has turned once more.
void FileEvents::Closer::operator()(Watch* watch) const {
  ::uv_close(reinterpret_cast<uv_handle_t*>(&watch->handle),
             [](uv_handle_t* handle) { const std::unique_ptr<Watch> closed(static_cast<Watch*>(handle->data)); });
}

FileEvents::FileEvents(asio::io_context& context, std::string root, std::function<void(const std::string&)> on_hint)
    : root_(std::move(root)), on_hint_(std::move(on_hint)), loop_(context) {}

FileEvents::~FileEvents() = default;

void FileEvents::watch(const std::string& folder) {
  std::unique_ptr<Watch, Closer> watch(new Watch{.folder = folder, .owner = this});
  ::uv_fs_event_init(loop_.get(), &watch->handle);
  watch->handle.data = watch.get();

  const auto on_event = [](uv_fs_event_t* handle, const char* /*name*/, int /*events*/, int /*status*/) {
    const auto* fired = static_cast<const Watch*>(handle->data);
    fired->owner->on_hint_(fired->folder);
  };
  const std::string path = join_path(root_, folder);
  const int code = ::uv_fs_event_start(&watch->handle, on_event, path.c_str(), 0);

  if (code == UV_ENOSPC || code == UV_EMFILE) {
    throw Error("cannot watch {}: raise the system's limit {}, or have git ignore large folders", path,
                code == UV_ENOSPC ? "fs.inotify.max_user_watches" : "fs.inotify.max_user_instances");
  }
  if (code != 0 && code != UV_ENOENT && code != UV_ENOTDIR && code != UV_EACCES) {
    throw SystemError(-code, "cannot watch " + path);
  }
  watches_[folder] = std::move(watch);
  loop_.turn();
}

void FileEvents::forget(const std::string& folder) {
  watches_.erase(folder);
  loop_.turn();
}

void FileEvents::drain() {
  loop_.turn();
}

}  // namespace assay
