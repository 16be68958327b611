#include "cache/disk/disk.hpp"

#include <fcntl.h>

#include <thread>

#include "cache/refused.hpp"
#include "jobs/tool_patterns.hpp"
#include "sandbox/content_digest.hpp"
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
  FileSnapshot snapshot{.path = path, .status = status};
  read(snapshot);
  return snapshot;
}

void Disk::read(FileSnapshot& snapshot, const Tap& tap) const {
  snapshot.state = state_of(snapshot.path, snapshot.status);
  snapshot.stamp = lasting_stamp(snapshot.status, wall_clock_ns());
  snapshot.contains_root = false;
  snapshot.is_read = true;

  try {
    if (snapshot.status.kind == FileKind::file && snapshot.status.size >= remembered_size) {
      read_large_file(snapshot, tap);
    } else if (has_content(snapshot.status.kind)) {
      read_content(snapshot, tap);
    }
  } catch (const SystemError& error) {
    if (!is_about_the_file(error)) {
      throw SystemError(error.code(), "cannot read " + shown_path(snapshot.path));
    }
    snapshot.state = {.kind = FileKind::denied};
    snapshot.stamp = no_stamp;
  }
}

bool Disk::read_input(FileSnapshot& snapshot) const {
  const bool may_be_partial = snapshot.status.kind == FileKind::file && snapshot.status.size <= largest_partial_file;
  const auto idle_lines = may_be_partial ? idle_lines_of(snapshot.path) : std::nullopt;
  if (!idle_lines) {
    read(snapshot);
    return true;
  }

  std::string text;
  read(snapshot, [&](std::string_view piece) { text += piece; });
  if (snapshot.state.kind != FileKind::file) {
    return true;
  }

  // No text holds a NUL, so nothing else gives the same bytes.
  std::string rest = replaced(text, places_.root(), std::string_view("\0root", 5));
  for (const std::string_view mark : *idle_lines) {
    for (std::size_t at = rest.find(mark); at != std::string::npos; at = rest.find(mark, at)) {
      rest.erase(at, rest.find('\n', at) - at);
    }
  }
  snapshot.state.content = sha256(rest);
  snapshot.contains_root = false;
  return false;
}

void Disk::check_time_limit(const FileSnapshot& snapshot, Duration spent) const {
  if (cancelled_.load(std::memory_order_relaxed) && spent > time_after_cancel) {
    throw Error("the run was cancelled");
  }
  if (time_limit_ && spent > *time_limit_) {
    throw Refused(Refusal::too_large, "reading {} took longer than the job's timeout; add it to cache.ignore",
                  shown_path(snapshot.path));
  }
}

/// The system's files cannot name a workspace, which lets all workspaces share what is remembered of them.
std::string_view Disk::root_to_look_for(std::string_view path) const {
  return path.starts_with("/usr/") ? std::string_view() : places_.root();
}

void Disk::read_large_file(FileSnapshot& snapshot, const Tap& tap) const {
  const std::string name =
      encode(std::string_view("digest"), root_to_look_for(snapshot.path), places_.absolute(snapshot.path));
  if (const auto known = tap ? std::nullopt : store_.memo<FileSnapshot>(name);
      known && known->stamp == stamp_of(snapshot.status)) {
    snapshot.state = known->state;
    snapshot.contains_root = known->contains_root;
    return;
  }

  if (snapshot.stamp == no_stamp && snapshot.status.size >= awaited_size) {
    std::this_thread::sleep_for(std::chrono::milliseconds(21));
    snapshot.stamp = lasting_stamp(snapshot.status, wall_clock_ns());
  }

  read_content(snapshot, tap);
  if (snapshot.stamp != no_stamp) {
    store_.note_memo(name, encode(snapshot));
  }
}

void Disk::read_content(FileSnapshot& snapshot, const Tap& tap) const {
  TextSearch root_search(root_to_look_for(snapshot.path));
  const Stopwatch clock;
  const Tap take = [&](std::string_view piece) {
    check_time_limit(snapshot, clock.elapsed());
    root_search.feed(piece);
    if (tap) {
      tap(piece);
    }
  };

  const std::string& path = is_marked(snapshot.path) ? places_.absolute(snapshot.path) : snapshot.path;
  snapshot.state.content = content_digest(path, snapshot.status, take, root(), places_.root());
  snapshot.contains_root = root_search.found();
}

}  // namespace assay
