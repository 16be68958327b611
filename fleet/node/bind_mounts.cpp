#include "fleet/node/bind_mounts.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "support/error.hpp"
#include "support/file_status.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

std::string list_of_mount_points(const std::string& node_folder) {
  return join_path(node_folder, "mount-points");
}

void mount_or_throw(const std::string& source, const std::string& target, const char* type, unsigned long flags) {
  if (::mount(source.c_str(), target.c_str(), type, flags, nullptr) != 0) {
    throw_errno("cannot mount on {}", target);
  }
}

/// The user stays who they are. What they gain there ends with the next `exec`.
void enter_user_namespace() {
  const std::string user = fmt::format("{0} {0} 1", ::geteuid());
  const std::string group = fmt::format("{0} {0} 1", ::getegid());
  if (::unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0) {
    throw_errno("cannot make a user namespace");
  }

  write_file("/proc/self/setgroups", "deny");
  write_file("/proc/self/uid_map", user);
  write_file("/proc/self/gid_map", group);
}

/// What cannot be shown is something that the user could not have reached anyway.
void show_again(const std::string& original, const std::string& copy, FileKind kind) {
  if (kind == FileKind::link) {
    std::ignore = ::symlink(read_link(original).c_str(), copy.c_str());
    return;
  }

  if (kind == FileKind::folder) {
    make_folders(copy);
  } else {
    write_file(copy, {});
  }
  ::mount(original.c_str(), copy.c_str(), nullptr, MS_BIND | MS_REC, nullptr);
}

}  // namespace

BindMounts::BindMounts(std::string node_folder) : node_folder_(std::move(node_folder)) {
  try {
    if (::unshare(CLONE_NEWNS) != 0) {
      enter_user_namespace();
    }
    mount_or_throw("none", "/", nullptr, MS_REC | MS_SLAVE);
  } catch (const SystemError& error) {
    throw Error("a node must allow user namespaces, by which a job finds the workspace at its own path: {}",
                error.what());
  }
}

void BindMounts::show(const std::string& folder, const std::string& path) {
  make_folders(folder);

  // Another run's staging step may remove the mount point until we hold the lock.
  for (bool is_held = false; !is_held;) {
    make_mount_point(real_path(path));
    const Descriptor& point = mount_points_.emplace_back(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (!point && errno != ENOENT) {
      throw_errno("cannot open {}", path);
    }

    ::flock(point.get(), LOCK_SH);
    is_held = point && status_of("", point.get()).inode == status_of(real_path(path)).inode;
  }
  mount_or_throw(folder, path, nullptr, MS_BIND);
}

void BindMounts::make_mount_point(const std::string& path) {
  if (status_of(path).exists()) {
    return;
  }

  const std::string parent(parent_path(path));
  make_mount_point(parent);

  if (::mkdir(path.c_str(), ACCESSPERMS) == 0) {
    const auto list = Descriptor::open(list_of_mount_points(node_folder_), O_WRONLY | O_CREAT | O_APPEND);
    write_all(list.get(), path + '\0');
  } else if (errno != EEXIST) {
    cover(parent);
    make_folders(path);
  }
}

/// Puts a folder of our own in place of one that we may not write to, with all the same things in it.
void BindMounts::cover(const std::string& folder) const {
  const std::string copy = join_path(node_folder_, "cover");
  make_folders(copy);
  mount_or_throw("assay", copy, "tmpfs", MS_NOSUID | MS_NODEV);
  mount_or_throw("none", copy, nullptr, MS_UNBINDABLE);  // Or it would turn up inside itself.
  ::chmod(copy.c_str(), status_of(folder).mode | S_IRWXU);

  for (const FolderEntry& entry : list_folder(folder)) {
    show_again(join_path(folder, entry.name), join_path(copy, entry.name), entry.kind);
  }
  mount_or_throw("none", copy, nullptr, MS_PRIVATE);

  // A process does not see what is mounted over its root until it has moved there.
  const bool entered = ::chdir(copy.c_str()) == 0;
  mount_or_throw(copy, folder, nullptr, MS_MOVE);
  if (!entered || (folder == "/" && ::chroot(".") != 0)) {
    throw_errno("cannot enter a copy of {}", folder);
  }
}

void remove_mount_points(const std::string& node_folder) {
  const std::string list = list_of_mount_points(node_folder);
  const std::string made = status_of(list).exists() ? read_file(list) : "";
  std::vector<std::string_view> paths = split(made, '\0');
  std::ranges::sort(paths, std::greater());

  for (const std::string_view listed : paths) {
    const std::string path(listed);
    const Descriptor point(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (point && ::flock(point.get(), LOCK_EX | LOCK_NB) == 0) {
      ::rmdir(path.c_str());
    }
  }
}

}  // namespace assay
