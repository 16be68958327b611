// What the file system says about a path, without following a link at its end.
#pragma once

#include <fcntl.h>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace assay {

/// `other` is a socket, pipe or device. `denied` is a path that we may not look at or read.
enum class FileKind : std::uint8_t { missing, file, folder, link, other, denied };

struct FileStatus {
  FileKind kind = FileKind::missing;
  std::uint16_t mode = 0;  ///< The permission bits.
  std::uint64_t size = 0;
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  std::int64_t modified_ns = 0;
  std::int64_t changed_ns = 0;
  bool is_below_file = false;  ///< It is missing because something on its way is no folder. Never stored.

  bool operator==(const FileStatus&) const = default;

  static auto fields(auto& self, auto visit) {
    return visit(self.kind, self.mode, self.size, self.device, self.inode, self.modified_ns, self.changed_ns);
  }

  [[nodiscard]] bool exists() const { return kind != FileKind::missing; }

  /// Whether a write after `now_ns` could leave these very timestamps. If so, they prove nothing about the content.
  [[nodiscard]] bool is_fresh(std::int64_t now_ns) const;
};

struct FolderEntry {
  std::string name;
  FileKind kind = FileKind::missing;

  auto operator<=>(const FolderEntry&) const = default;

  static auto fields(auto& self, auto visit) { return visit(self.name, self.kind); }
};

/// A relative path starts at the descriptor `folder`, and the empty path is that descriptor itself. Never throws.
FileStatus status_of(const char* path, int folder = AT_FDCWD);

inline FileStatus status_of(const std::string& path, int folder = AT_FDCWD) {
  return status_of(path.c_str(), folder);
}

/// Sorted by name.
std::vector<FolderEntry> list_folder(const std::string& path, int folder = AT_FDCWD);

/// Shows `visit` each path below `folder`, a folder before what it holds, and enters a folder if `visit` says so. No
/// link is followed.
void walk_tree(const std::string& folder, const std::function<bool(const std::string& path, FileKind kind)>& visit,
               int start = AT_FDCWD);

std::string read_link(const std::string& path, int folder = AT_FDCWD);

/// When it was created. Zero if it is missing, or if the file system does not say.
std::int64_t birth_time_ns(const std::string& path, int folder = AT_FDCWD);

/// The clock that timestamps come from.
std::int64_t wall_clock_ns();

}  // namespace assay
