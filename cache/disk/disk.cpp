#include "cache/disk/disk.hpp"

#include <fcntl.h>

#include <thread>

#include "cache/refused.hpp"
#include "jobs/tool_patterns.hpp"
#include "sandbox/work_tree.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"
#include "support/text_search.hpp"

namespace assay {
namespace {

/// From here on, a file costs more to read than to look up.
constexpr std::uint64_t remembered_size = 32 << 10;

/// From here on, reading a file again costs more than waiting until its timestamps can be trusted.
constexpr std::uint64_t awaited_size = 32 << 20;

constexpr std::uint64_t largest_partial_file = 4 << 20;

/// A short read is finished even in a cancelled run, since it says who made a file.
constexpr Duration time_after_cancel = std::chrono::milliseconds(500);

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

FileSnapshot Disk::look(const std::string& path, const FileStatus& status) const {
  FileSnapshot seen{.path = path, .status = status};
  read(seen);
  return seen;
}

void Disk::read(FileSnapshot& seen, const Tap& tap) const {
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

bool Disk::read_input(FileSnapshot& seen) const {
  const bool may_be_partial = seen.status.kind == FileKind::file && seen.status.size <= largest_partial_file;
  const auto idle_lines = may_be_partial ? idle_lines_of(seen.path) : std::nullopt;
  if (!idle_lines) {
    read(seen);
    return true;
  }

  std::string text;
  read(seen, [&](std::string_view piece) { text += piece; });
  if (seen.state.kind != FileKind::file) {
    return true;
  }

  // No text holds a NUL, so nothing else gives the same bytes.
  std::string rest = replaced(text, places_.root(), std::string_view("\0root", 5));
  for (const std::string_view mark : *idle_lines) {
    for (std::size_t at = rest.find(mark); at != std::string::npos; at = rest.find(mark, at)) {
      rest.erase(at, rest.find('\n', at) - at);
    }
  }
  seen.state.content = sha256(rest);
  seen.names_root = false;
  return false;
}

void Disk::check_patience(const FileSnapshot& seen, Duration spent) const {
  if (cancelled_.load(std::memory_order_relaxed) && spent > time_after_cancel) {
    throw Error("the run was cancelled");
  }
  if (patience_ && spent > *patience_) {
    throw Refused(Refusal::too_large, "reading {} took longer than the job's timeout; add it to cache.ignore",
                  shown_path(seen.path));
  }
}

/// The system's files cannot name a workspace, which lets all workspaces share what is remembered of them.
std::string_view Disk::root_to_look_for(std::string_view path) const {
  return path.starts_with("/usr/") ? std::string_view() : places_.root();
}

void Disk::read_large_file(FileSnapshot& seen, const Tap& tap) const {
  const std::string name = encode(std::string_view("digest"), root_to_look_for(seen.path), places_.absolute(seen.path));
  if (const auto known = tap ? std::nullopt : store_.memo<FileSnapshot>(name);
      known && known->stamp == stamp_of(seen.status)) {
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

void Disk::read_file(FileSnapshot& seen, const Tap& tap) const {
  if (file_name(seen.path) == "index" && is_git_index(places_.absolute(seen.path))) {
    seen.state.content = git_index_digest(places_.absolute(seen.path));
    return;
  }

  const Descriptor file =
      is_marked(seen.path) ? open_quietly(AT_FDCWD, places_.absolute(seen.path)) : open_quietly(root(), seen.path);

  Sha256 hash;
  TextSearch root_search(root_to_look_for(seen.path));

  const Stopwatch clock;
  const auto take = [&](std::string_view piece) {
    check_patience(seen, clock.elapsed());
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
