#include "cache/outputs/tree_editor.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

#include "support/error.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

/// The end of a path, which is as NUL-terminated as the path itself.
const char* last_part(const std::string& path) {
  return path.c_str() + (path.size() - file_name(path).size());
}

std::array<timespec, 2> both_times(std::int64_t nanoseconds) {
  const timespec time{.tv_sec = nanoseconds / 1'000'000'000, .tv_nsec = nanoseconds % 1'000'000'000};
  return {time, time};
}

FileStatus fill_file(int file, const Output& output, std::int64_t modified_ns, const std::function<void(int)>& fill) {
  fill(file);
  ::futimens(file, both_times(modified_ns).data());

  // The umask may have taken bits away.
  FileStatus status = status_of("", file);
  if (status.mode != output.state.mode) {
    ::fchmod(file, output.state.mode);
    status = status_of("", file);
  }
  return status;
}

/// Never replaces a file, where the file system can promise that.
void give_name(int file, int folder, const std::string& draft, const char* name) {
  if (draft.empty()) {
    if (::linkat(file, "", folder, name, AT_EMPTY_PATH) != 0 &&
        ::linkat(AT_FDCWD, fmt::format("/proc/self/fd/{}", file).c_str(), folder, name, AT_SYMLINK_FOLLOW) != 0) {
      throw_errno("cannot name it");
    }
  } else if (::renameat2(folder, draft.c_str(), folder, name, RENAME_NOREPLACE) != 0 &&
             (errno != EINVAL || ::renameat(folder, draft.c_str(), folder, name) != 0)) {
    throw_errno("cannot rename");
  }
}

}  // namespace

std::string draft_name(std::string_view name) {
  return fmt::format(".assay-{:016x}", quick_hash(name));
}

Descriptor TreeEditor::open_folder(std::string_view path) const {
  constexpr int flags = O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
  Descriptor folder;

  for (const std::string_view part : split(path.empty() ? "." : path, '/')) {
    const std::string name(part);
    const int parent = folder ? folder.get() : root_;

    Descriptor next(::openat(parent, name.c_str(), flags));
    if (!next && errno == ENOENT) {
      ::mkdirat(parent, name.c_str(), ACCESSPERMS);
      next = Descriptor(::openat(parent, name.c_str(), flags));
    }
    if (!next) {
      throw_errno("cannot enter {}", printable(path));
    }
    folder = std::move(next);
  }
  return folder;
}

int TreeEditor::folder_of(const std::string& path) {
  if (!folder_ || parent_path(path) != folder_path_) {
    leave_folder();
    folder_path_ = parent_path(path);
    folder_ = open_folder(folder_path_);
  }
  return folder_.get();
}

void TreeEditor::leave_folder() {
  if (mode_to_put_back_) {
    ::fchmodat(folder_.get(), ".", *mode_to_put_back_, 0);
    mode_to_put_back_.reset();
  }
  folder_.close();
}

template <typename Call>
int TreeEditor::with_permission(const Call& call) {
  const int result = call();
  if (result >= 0 || errno != EACCES || mode_to_put_back_ || folder_path_.empty()) {
    return result;
  }

  mode_to_put_back_ = status_of("", folder_.get()).mode;
  ::fchmodat(folder_.get(), ".", *mode_to_put_back_ | S_IRWXU, 0);
  return call();
}

void TreeEditor::remove_file(const std::string& path) {
  const int folder = folder_of(path);
  if (with_permission([&] { return ::unlinkat(folder, last_part(path), 0); }) != 0 && errno != ENOENT) {
    throw_errno("cannot remove {}", printable(path));
  }
}

bool TreeEditor::remove_folder(const std::string& path) {
  const int folder = folder_of(path);
  return with_permission([&] { return ::unlinkat(folder, last_part(path), AT_REMOVEDIR); }) == 0 || errno == ENOENT;
}

void TreeEditor::make_folder(const std::string& path) {
  const int folder = folder_of(path);
  if (with_permission([&] { return ::mkdirat(folder, last_part(path), ACCESSPERMS); }) != 0 && errno != EEXIST) {
    throw_errno("cannot create {}", printable(path));
  }
}

void TreeEditor::set_folder_mode(const std::string& path, std::uint16_t mode) {
  const int folder = folder_of(path);
  const FileStatus status = status_of(last_part(path), folder);
  if (status.kind == FileKind::folder && status.mode != mode && ::fchmodat(folder, last_part(path), mode, 0) != 0) {
    throw_errno("cannot set the mode of {}", printable(path));
  }
}

void TreeEditor::make_link(const Output& output) {
  const int folder = folder_of(output.path);
  if (with_permission([&] { return ::symlinkat(output.link_target.c_str(), folder, last_part(output.path)); }) != 0) {
    throw_errno("cannot create {}", printable(output.path));
  }
}

FileStatus TreeEditor::make_file(const Output& output, std::int64_t modified_ns, Manner manner,
                                 const std::function<void(int)>& fill) {
  const int folder = folder_of(output.path);
  const char* name = last_part(output.path);
  const auto create = [&](const char* as, int flags) {
    return Descriptor(with_permission(
        [&] { return ::openat(folder, as, flags | O_WRONLY | O_CLOEXEC, output.state.mode & ACCESSPERMS); }));
  };

  // A file with no name leaves nothing behind a crash. A draft's name is the same each time, so the next try removes
  // it.
  Descriptor file = manner == Manner::atomic ? create(".", O_TMPFILE) : Descriptor();
  std::string draft;
  if (!file) {
    draft = manner == Manner::atomic ? draft_name(name) : name;
    if (manner == Manner::atomic) {
      ::unlinkat(folder, draft.c_str(), 0);
    }
    file = create(draft.c_str(), O_CREAT | O_EXCL);
  }
  if (!file) {
    throw_errno("cannot create {}", printable(output.path));
  }

  try {
    const FileStatus status = fill_file(file.get(), output, modified_ns, fill);
    if (manner == Manner::in_place) {
      return status;
    }
    give_name(file.get(), folder, draft, name);
    return status_of("", file.get());
  } catch (const Error& error) {
    ::unlinkat(folder, draft.c_str(), 0);
    throw Error("cannot write {}: {}", printable(output.path), error.what());
  }
}

FileStatus TreeEditor::set_time(const std::string& path, std::int64_t modified_ns) {
  const int folder = folder_of(path);
  ::utimensat(folder, last_part(path), both_times(modified_ns).data(), AT_SYMLINK_NOFOLLOW);
  return status_of(last_part(path), folder);
}

}  // namespace assay
