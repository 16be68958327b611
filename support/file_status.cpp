#include "support/file_status.hpp"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <ctime>

#include "support/descriptor.hpp"
#include "support/error.hpp"
#include "support/paths.hpp"

namespace assay {
namespace {

constexpr std::int64_t second_ns = 1'000'000'000;

std::int64_t to_nanoseconds(const timespec& time) {
  // Unsigned, because a file may carry any time at all and must not overflow us.
  return static_cast<std::int64_t>((static_cast<std::uint64_t>(time.tv_sec) * second_ns) + time.tv_nsec);
}

FileKind kind_of_mode(mode_t mode) {
  switch (mode & S_IFMT) {
    case S_IFREG:
      return FileKind::file;
    case S_IFDIR:
      return FileKind::folder;
    case S_IFLNK:
      return FileKind::link;
    default:
      return FileKind::other;
  }
}

}  // namespace

bool FileStatus::is_fresh(std::int64_t now_ns) const {
  // The kernel's clock for files ticks at least every 10 ms. Some file systems keep only even seconds.
  constexpr std::int64_t two_ticks_ns = 20'000'000;
  const std::int64_t margin = changed_ns % second_ns == 0 ? (2 * second_ns) + two_ticks_ns : two_ticks_ns;
  return changed_ns > now_ns - margin;
}

FileStatus status_of(const char* path, int folder) {
  struct stat raw{};
  const int flags = AT_SYMLINK_NOFOLLOW | (folder == AT_FDCWD ? 0 : AT_EMPTY_PATH);
  if (::fstatat(folder, path, &raw, flags) != 0) {
    const bool absent = errno == ENOENT || errno == ENOTDIR;
    return {.kind = absent ? FileKind::missing : FileKind::denied, .is_below_file = errno == ENOTDIR};
  }

  return {.kind = kind_of_mode(raw.st_mode),
          .mode = static_cast<std::uint16_t>(raw.st_mode & ALLPERMS),
          .size = static_cast<std::uint64_t>(raw.st_size),
          .device = raw.st_dev,
          .inode = raw.st_ino,
          .modified_ns = to_nanoseconds(raw.st_mtim),
          .changed_ns = to_nanoseconds(raw.st_ctim)};
}

std::vector<FolderEntry> list_folder(const std::string& path, int folder) {
  const auto opened = Descriptor::open_at(folder, path.empty() ? "." : path, O_RDONLY | O_DIRECTORY);
  std::vector<FolderEntry> entries;
  alignas(dirent64) std::array<char, 32768> buffer;  // NOLINT(*-member-init): the kernel fills it

  while (const ssize_t filled = ::getdents64(opened.get(), buffer.data(), buffer.size())) {
    if (filled < 0) {
      throw_errno("cannot list {}", path);
    }

    for (ssize_t at = 0; at < filled;) {
      const auto* entry = reinterpret_cast<const dirent64*>(buffer.data() + at);
      at += entry->d_reclen;

      std::string name = entry->d_name;
      if (name != "." && name != "..") {
        const bool typed = entry->d_type != DT_UNKNOWN;
        const FileKind kind = typed ? kind_of_mode(DTTOIF(entry->d_type)) : status_of(name, opened.get()).kind;
        entries.push_back({std::move(name), kind});
      }
    }
  }

  std::ranges::sort(entries, {}, &FolderEntry::name);
  return entries;
}

void walk_tree(const std::string& folder, const std::function<bool(const std::string& path, FileKind kind)>& visit,
               int start) {
  for (const FolderEntry& entry : list_folder(folder, start)) {
    if (const std::string path = join_path(folder, entry.name);
        visit(path, entry.kind) && entry.kind == FileKind::folder) {
      walk_tree(path, visit, start);
    }
  }
}

std::string read_link(const std::string& path, int folder) {
  std::array<char, PATH_MAX> target;  // NOLINT(*-member-init): the kernel fills it
  const ssize_t size = ::readlinkat(folder, path.c_str(), target.data(), target.size());
  if (size < 0) {
    throw_errno("cannot read the link {}", path);
  }
  return {target.data(), static_cast<std::size_t>(size)};
}

std::int64_t birth_time_ns(const std::string& path, int folder) {
  struct statx raw{};
  if (::statx(folder, path.c_str(), AT_SYMLINK_NOFOLLOW, STATX_BTIME, &raw) != 0 || (raw.stx_mask & STATX_BTIME) == 0) {
    return 0;
  }
  return to_nanoseconds({.tv_sec = raw.stx_btime.tv_sec, .tv_nsec = raw.stx_btime.tv_nsec});
}

std::int64_t wall_clock_ns() {
  timespec now{};
  ::clock_gettime(CLOCK_REALTIME, &now);
  return to_nanoseconds(now);
}

}  // namespace assay
