#include "support/files.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <filesystem>

#include "support/descriptor.hpp"
#include "support/diagnostics.hpp"
#include "support/digest.hpp"
#include "support/error.hpp"
#include "support/file_status.hpp"
#include "support/paths.hpp"

namespace assay {
namespace {

void remove_entry(int folder, const std::string& name, const std::string& shown) {
  const FileStatus status = status_of(name, folder);
  const bool is_folder = status.kind == FileKind::folder;

  if (is_folder) {
    if ((status.mode & S_IRWXU) != S_IRWXU) {
      ::fchmodat(folder, name.c_str(), S_IRWXU, 0);
    }
    const auto opened = Descriptor::open_at(folder, name, O_PATH | O_DIRECTORY | O_NOFOLLOW);
    for (const FolderEntry& entry : list_folder("", opened.get())) {
      remove_entry(opened.get(), entry.name, join_path(shown, entry.name));
    }
  }

  if (status.exists() && ::unlinkat(folder, name.c_str(), is_folder ? AT_REMOVEDIR : 0) != 0 && errno != ENOENT) {
    throw_errno("cannot remove {}", shown);
  }
}

}  // namespace

std::string read_file(const std::string& path, std::size_t limit) {
  const auto file = Descriptor::open(path, O_RDONLY);
  std::string bytes;
  std::array<char, 16384> buffer;  // NOLINT(*-member-init): the kernel fills it

  try {
    while (const std::size_t count = read_some(file.get(), buffer)) {
      if (count > limit - bytes.size()) {
        throw Error("{} is larger than the limit of {} bytes", path, limit);
      }
      bytes.append(buffer.data(), count);
    }
  } catch (const SystemError& error) {
    throw SystemError(error.code(), "cannot read " + path);
  }
  return bytes;
}

void write_file(const std::string& path, std::string_view bytes, mode_t mode) {
  const auto file = Descriptor::open(path, O_WRONLY | O_CREAT | O_TRUNC, mode);
  try {
    write_all(file.get(), bytes);
  } catch (const SystemError& error) {
    throw SystemError(error.code(), "cannot write " + path);
  }
}

void replace_file(const std::string& path, std::string_view bytes, mode_t mode) {
  const std::string draft = join_path(parent_path(path), ".assay-" + random_hex(8));
  try {
    write_file(draft, bytes, mode);
    if (::rename(draft.c_str(), path.c_str()) != 0) {
      throw_errno("cannot rename {}", draft);
    }
  } catch (const SystemError& error) {
    ::unlink(draft.c_str());
    throw SystemError(error.code(), "cannot write " + path);
  }
}

void make_folders(const std::string& path, mode_t mode) {
  if (path.empty() || ::mkdir(path.c_str(), mode) == 0 || errno == EEXIST) {
    return;
  }
  if (errno == ENOENT) {
    make_folders(std::string(parent_path(path)), mode);
    if (::mkdir(path.c_str(), mode) == 0 || errno == EEXIST) {
      return;
    }
  }
  throw_errno("cannot create the folder {}", path);
}

void remove_tree(const std::string& path) {
  remove_entry(AT_FDCWD, path, path);
}

std::string real_path(const std::string& path) {
  const std::string absolute = path.starts_with('/') ? path : join_path(current_folder(), path);
  std::error_code error;
  const auto real = std::filesystem::weakly_canonical(absolute, error);
  return normal_path(error ? absolute : real.native());
}

std::string current_folder() {
  std::error_code error;
  const auto folder = std::filesystem::current_path(error);
  if (error) {
    throw SystemError(error.value(), "cannot find the current folder");
  }
  return folder.native();
}

std::string system_temporary_folder() {
  const char* folder = std::getenv("TMPDIR");
  return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

std::string own_executable() {
  return read_link("/proc/self/exe");
}

TemporaryFolder::TemporaryFolder(const std::string& parent, std::string_view prefix)
    : path_(join_path(real_path(parent), std::string(prefix) + "XXXXXX")) {
  if (::mkdtemp(path_.data()) == nullptr) {
    throw_errno("cannot create a folder in {}", parent);
  }
}

TemporaryFolder::~TemporaryFolder() {
  try {
    remove_tree(path_);
  } catch (const Error& error) {
    diagnose("{}", error.what());
  }
}

}  // namespace assay
