#include "cache/disk/disk.hpp"

#include <fcntl.h>

#include <array>
#include <thread>

#include "sandbox/work_tree.hpp"
#include "support/paths.hpp"
#include "support/text_search.hpp"

namespace assay {
namespace {

/// From here on, a file costs more to read than to look up.
constexpr std::uint64_t remembered_size = 32 << 10;

/// From here on, reading a file again costs more than waiting until its timestamps can be trusted.
constexpr std::uint64_t awaited_size = 32 << 20;

bool is_marked(std::string_view path) {
  return path.starts_with("//");
}

/// Anything else, such as a lack of descriptors, says nothing about the file.
bool is_about_the_file(const SystemError& error) {
  const int code = error.code();
  return code == EACCES || code == EPERM || code == ENOENT || code == ENOTDIR || code == ELOOP || code == EISDIR ||
         code == EINVAL;
}

/// The first read of a new file would write its time of access to the disk. Only its owner may ask for less.
Descriptor open_quietly(int folder, const std::string& path) {
  constexpr int flags = O_RDONLY | O_NOFOLLOW | O_NONBLOCK;
  Descriptor file(::openat(folder, path.c_str(), flags | O_NOATIME | O_CLOEXEC));
  return file ? std::move(file) : Descriptor::open_at(folder, path, flags);
}

}  // namespace

Stamp stamp_of(const FileStatus& status) {
  const std::array<std::uint64_t, 6> words{(static_cast<std::uint64_t>(status.kind) << 16U) | status.mode,
                                           status.size,
                                           status.device,
                                           status.inode,
                                           static_cast<std::uint64_t>(status.modified_ns),
                                           static_cast<std::uint64_t>(status.changed_ns)};
  return quick_hash({reinterpret_cast<const char*>(words.data()), sizeof words}) | 1U;
}

Stamp lasting_stamp(const FileStatus& status, std::int64_t now_ns) {
  return status.is_fresh(now_ns) ? no_stamp : stamp_of(status);
}

bool is_in_workspace(std::string_view path) {
  return is_within("", path);
}

Disk::Disk(const Places& places, CacheStore& store)
    : places_(places), store_(store), root_(Descriptor::open(places.root(), O_PATH | O_DIRECTORY)) {}

FileStatus Disk::status(const std::string& path) const {
  return is_marked(path) ? status_of(places_.absolute(path)) : status_of(path, root());
}

FileStatus StatusSweep::status(const std::string& path, const std::string* ahead) {
  const std::string_view parent = parent_path(path);
  if (parent != folder_path_ && ahead != nullptr && parent.size() > 1 && parent_path(*ahead) == parent &&
      !is_marked(path)) {
    folder_path_ = parent;
    folder_ = Descriptor(::openat(disk_.root(), std::string(parent).c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  }
  return folder_ && parent == folder_path_ ? status_of(&path[parent.size() + 1], folder_.get()) : disk_.status(path);
}

std::vector<FolderEntry> Disk::list(const std::string& path) const {
  try {
    return list_folder(is_marked(path) ? places_.absolute(path) : path, root());
  } catch (const SystemError& error) {
    if (!is_about_the_file(error)) {
      throw;
    }
    return {};
  }
}

FileState Disk::state_of(std::string_view path, const FileStatus& status, const Digest& content) {
  const bool has_mode =
      status.kind == FileKind::file || (status.kind == FileKind::folder && !path.empty() && is_in_workspace(path));
  const bool has_content = status.kind == FileKind::file || status.kind == FileKind::link;
  return {status.kind, has_mode ? status.mode : std::uint16_t(), has_content ? content : Digest()};
}

Seen Disk::look(const std::string& path, const FileStatus& status) const {
  Seen seen{.path = path, .status = status};
  read(seen);
  return seen;
}

void Disk::read(Seen& seen, const Tap& tap) const {
  seen.state = state_of(seen.path, seen.status);
  seen.stamp = lasting_stamp(seen.status, wall_clock_ns());
  seen.names_root = false;
  seen.is_read = true;

  try {
    if (seen.status.kind == FileKind::link) {
      const std::string target = read_link(places_.absolute(seen.path));
      seen.state.content = sha256(target);
      seen.names_root = contains(target, places_.root());
    } else if (seen.status.kind == FileKind::file && seen.status.size >= remembered_size) {
      read_large_file(seen, tap);
    } else if (seen.status.kind == FileKind::file) {
      read_file(seen, tap);
    }
  } catch (const SystemError& error) {
    if (!is_about_the_file(error)) {
      throw SystemError(error.code(), "cannot read " + shown_path(seen.path));
    }
    seen.state = {.kind = FileKind::denied};
    seen.stamp = no_stamp;
  }
}

/// The system's files cannot name a workspace, which lets all workspaces share what is remembered of them.
std::string_view Disk::root_to_look_for(std::string_view path) const {
  return path.starts_with("/usr/") ? std::string_view() : places_.root();
}

void Disk::read_large_file(Seen& seen, const Tap& tap) const {
  const std::string name = encode(std::string_view("digest"), root_to_look_for(seen.path), places_.absolute(seen.path));
  if (const auto known = tap ? std::nullopt : store_.memo<Seen>(name); known && known->stamp == stamp_of(seen.status)) {
    seen.state = known->state;
    seen.names_root = known->names_root;
    return;
  }

  if (seen.stamp == no_stamp && seen.status.size >= awaited_size) {
    std::this_thread::sleep_for(std::chrono::milliseconds(21));
    seen.stamp = lasting_stamp(seen.status, wall_clock_ns());
  }

  read_file(seen, tap);
  if (seen.stamp != no_stamp) {
    store_.note_memo(name, encode(seen));
  }
}

void Disk::read_file(Seen& seen, const Tap& tap) const {
  if (file_name(seen.path) == "index" && is_git_index(places_.absolute(seen.path))) {
    seen.state.content = git_index_digest(places_.absolute(seen.path));
    return;
  }

  const Descriptor file =
      is_marked(seen.path) ? open_quietly(AT_FDCWD, places_.absolute(seen.path)) : open_quietly(root(), seen.path);

  Sha256 hash;
  TextSearch root_search(root_to_look_for(seen.path));

  const auto take = [&](std::string_view piece) {
    hash.add(piece);
    root_search.feed(piece);
    if (tap) {
      tap(piece);
    }
  };
  read_pieces(file.get(), take, seen.status.size);

  seen.state.content = hash.finish();
  seen.names_root = root_search.found();
}

}  // namespace assay
