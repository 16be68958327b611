#include "stores/verify/scratch.hpp"

#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdio>
#include <span>

#include "stores/verify/places.hpp"
#include "support/diagnostics.hpp"
#include "support/digest.hpp"
#include "support/error.hpp"
#include "support/file_status.hpp"
#include "support/files.hpp"
#include "support/parallel.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

// Short, because checks put Unix sockets in the checkout, and their paths end at 107 bytes.
constexpr std::string_view scratch_prefix = "assay-verify-";
constexpr std::size_t scratch_digits = 12;

std::string new_scratch_path(std::string_view parent) {
  return join_path(parent, std::string(scratch_prefix) + random_hex(scratch_digits / 2));
}

bool is_scratch_name(std::string_view name) {
  return name.starts_with(scratch_prefix) && is_hex(name.substr(scratch_prefix.size()), scratch_digits);
}

/// A checkout with its installed packages is many small files, so its branches go on all cores first.
void remove_large_tree(const std::string& path) {
  std::vector<std::string> branches;
  try {
    walk_tree(path, [&](const std::string& inner, FileKind kind) {
      const bool is_deep = std::ranges::count(std::string_view(inner).substr(path.size()), '/') == 3;
      if (is_deep && kind == FileKind::folder) {
        branches.push_back(inner);
      }
      return !is_deep;
    });

    parallel_for(branches.size(), 8, [&](std::size_t begin, std::size_t end) {
      std::ranges::for_each(std::span(branches).subspan(begin, end - begin), remove_tree);
    });
  } catch (const Error& error) {
    diagnose("{}", error.what());
  }
  remove_tree(path);
}

bool remove_if_abandoned(const std::string& path) {
  try {
    const auto lease = is_private_folder(path) ? try_lease_folder(path) : std::nullopt;
    if (lease) {
      remove_tree(path);
    }
    return lease.has_value();
  } catch (const Error& error) {
    diagnose("{}", error.what());
    return false;
  }
}

}  // namespace

std::optional<Descriptor> try_lease_folder(const std::string& path) {
  Descriptor folder(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  if (!folder || ::flock(folder.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno == ENOENT || errno == EWOULDBLOCK) {
      return std::nullopt;
    }
    throw_errno("cannot lock {}", printable(path));
  }

  // Its last holder may have removed it between our `open` and our `flock`.
  if (status_of("", folder.get()).inode != status_of(path).inode) {
    return std::nullopt;
  }
  return folder;
}

ScratchFolder::ScratchFolder(const std::string& parent) {
  // A sweep can take the folder before we have its lease. Then we make another.
  while (!lease_) {
    path_ = new_scratch_path(parent);
    if (::mkdir(path_.c_str(), S_IRWXU) != 0) {
      throw_errno("cannot create a folder in {}", printable(parent));
    }
    lease_ = try_lease_folder(path_).value_or(Descriptor());
  }
}

ScratchFolder::~ScratchFolder() {
  try {
    if (lease_) {
      remove_large_tree(path_);
    }
  } catch (const Error& error) {
    diagnose("{}", error.what());
  }
}

std::optional<Descriptor> ScratchFolder::keep_as(const std::string& path) {
  if (::rename(path_.c_str(), path.c_str()) == 0) {
    return std::move(lease_);
  }
  if (errno != ENOTEMPTY && errno != EEXIST) {
    throw_errno("cannot create {}", printable(path));
  }
  return std::nullopt;
}

void discard_leased_folder(const std::string& path) {
  const std::string doomed = new_scratch_path(parent_path(path));
  if (::chmod(path.c_str(), S_IRWXU) != 0 || ::rename(path.c_str(), doomed.c_str()) != 0) {
    throw_errno("cannot remove {}", printable(path));
  }
  remove_tree(doomed);
}

std::size_t sweep_scratch_folders(const std::string& parent) {
  std::size_t removed = 0;
  try {
    for (const FolderEntry& entry : list_folder(parent)) {
      if (is_scratch_name(entry.name) && remove_if_abandoned(join_path(parent, entry.name))) {
        ++removed;
      }
    }
  } catch (const Error& error) {
    diagnose("{}", error.what());
  }
  return removed;
}

}  // namespace assay
