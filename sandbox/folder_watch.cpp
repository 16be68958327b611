#include "sandbox/folder_watch.hpp"

#include <linux/magic.h>
#include <sys/inotify.h>
#include <sys/statfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "support/error.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

/// The closing of a file is all that is heard of writes through a mapping.
constexpr std::uint32_t changing_events = IN_CREATE | IN_DELETE | IN_MOVE | IN_MODIFY | IN_ATTRIB | IN_CLOSE_WRITE;

[[noreturn]] void refuse_for_want_of(std::string_view setting) {
  throw Error("cannot watch the workspace: raise the system's limit fs.inotify.{}, or have git ignore large folders",
              setting);
}

}  // namespace

bool is_on_local_disk(int folder) {
  constexpr std::uint32_t zfs_magic = 0x2fc12fc1;
  constexpr auto local =
      std::to_array<std::uint32_t>({EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC, F2FS_SUPER_MAGIC, zfs_magic,
                                    TMPFS_MAGIC, OVERLAYFS_SUPER_MAGIC});
  struct statfs status{};
  return ::fstatfs(folder, &status) == 0 && std::ranges::count(local, static_cast<std::uint32_t>(status.f_type)) > 0;
}

FolderWatch::FolderWatch() : events_(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {
  if (!events_) {
    refuse_for_want_of("max_user_instances");
  }
}

void FolderWatch::watch(const std::string& place, const std::string& path) {
  const std::scoped_lock lock(mutex_);
  const int number = ::inotify_add_watch(events_.get(), place.c_str(), changing_events);
  if (number >= 0) {
    folders_[number] = path;
    numbers_[path] = number;
  } else if (errno == ENOSPC) {
    refuse_for_want_of("max_user_watches");
  } else if (errno != ENOENT && errno != ENOTDIR && errno != EACCES) {
    throw_errno("cannot watch {}", printable(place));
  }
}

void FolderWatch::forget(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  const auto known = numbers_.extract(path);

  // A folder that was moved keeps its watch, which may have its new name by now.
  if (const auto folder = known ? folders_.find(known.mapped()) : folders_.end();
      folder != folders_.end() && folder->second == path) {
    ::inotify_rm_watch(events_.get(), folder->first);
    folders_.erase(folder);
  }
}

FolderEvents FolderWatch::take_events() {
  const std::scoped_lock lock(mutex_);
  FolderEvents taken;
  alignas(inotify_event) std::array<char, 65536> buffer;  // NOLINT(*-member-init): the kernel fills it

  for (ssize_t filled = 0; (filled = ::read(events_.get(), buffer.data(), buffer.size())) > 0;) {
    for (ssize_t at = 0; at < filled;) {
      const auto* event = reinterpret_cast<const inotify_event*>(buffer.data() + at);
      at += static_cast<ssize_t>(sizeof *event + event->len);

      const auto folder = folders_.find(event->wd);
      if ((event->mask & (IN_Q_OVERFLOW | IN_UNMOUNT)) != 0) {
        taken.some_were_lost = true;
      } else if ((event->mask & IN_IGNORED) != 0) {
        folders_.erase(event->wd);
      } else if (event->len > 0 && folder != folders_.end()) {
        taken.paths.push_back(join_path(folder->second, event->name));
      }
    }
  }
  return taken;
}

}  // namespace assay
