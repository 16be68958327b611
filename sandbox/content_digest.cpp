#include "sandbox/content_digest.hpp"

#include "sandbox/work_tree.hpp"
#include "support/descriptor.hpp"
#include "support/paths.hpp"

namespace assay {
namespace {

/// The first read of a new file would write its time of access to the disk. Only its owner may ask for less.
Descriptor open_quietly(int folder, const std::string& path) {
  constexpr int flags = O_RDONLY | O_NOFOLLOW | O_NONBLOCK;
  Descriptor file(::openat(folder, path.c_str(), flags | O_NOATIME | O_CLOEXEC));
  return file ? std::move(file) : Descriptor::open_at(folder, path, flags);
}

}  // namespace

Digest content_digest(const std::string& path, const FileStatus& status, const Tap& tap, int folder,
                      std::string_view folder_path) {
  if (status.kind == FileKind::link) {
    const std::string target = read_link(path, folder);
    if (tap) {
      tap(target);
    }
    return sha256(target);
  }
  if (status.kind != FileKind::file) {
    return {};
  }

  if (file_name(path) == "index" && is_git_index(join_path(folder_path, path))) {
    return git_index_digest(join_path(folder_path, path));
  }
  return sha256_of_file(open_quietly(folder, path).get(), tap, status.size);
}

}  // namespace assay
