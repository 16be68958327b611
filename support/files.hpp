// Whole files and folders. Every failure throws an `Error` that names the path.
#pragma once

#include <sys/types.h>

#include <cstddef>
#include <limits>
#include <string>
#include <string_view>

namespace assay {

/// A file of more than `limit` bytes is refused.
std::string read_file(const std::string& path, std::size_t limit = std::numeric_limits<std::size_t>::max());

void write_file(const std::string& path, std::string_view bytes, mode_t mode = 0666);

/// A reader sees the old file or the new one, never a part.
void replace_file(const std::string& path, std::string_view bytes, mode_t mode = 0666);

/// Creates the folder and any that are missing above it.
void make_folders(const std::string& path, mode_t mode = 0777);

/// Follows no link, and gets through read-only folders. A missing path is no error.
void remove_tree(const std::string& path);

/// Absolute and free of links. The path's end need not exist.
std::string real_path(const std::string& path);

std::string current_folder();

/// `TMPDIR`, else /tmp.
std::string system_temporary_folder();

/// The path of the running program.
std::string own_executable();

/// A new private folder that goes, with all in it, when this does.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const std::string& parent = system_temporary_folder(), std::string_view prefix = "assay-");
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace assay
