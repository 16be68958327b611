#include "stores/index/lock_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <thread>

#include "support/clock.hpp"
#include "support/diagnostics.hpp"
#include "support/digest.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"

namespace assay {
namespace {

constexpr Duration lock_time_limit = std::chrono::seconds(3);

Checksum seal_for(const FileStatus& data) {
  static const std::string path = "/proc/sys/kernel/random/boot_id";
  static const std::string boot = status_of(path).kind == FileKind::file ? read_file(path) : std::string();
  return checksum(encode(data, boot));
}

}  // namespace

LockFile::LockFile(const std::string& folder, StoreAccess access) : path_(join_path(folder, "index.lock")) {
  if (access == StoreAccess::writable) {
    make_folders(folder);
    file_ = Descriptor::open(path_, O_RDWR | O_CREAT);
  } else if (status_of(path_).exists()) {
    file_ = Descriptor::open(path_, O_RDONLY);
  }
}

/// A stopped process may hold the lock for ever. After one vain wait we only try, until it is free again.
void LockFile::lock(int operation) {
  const Stopwatch waiting;

  for (Duration pause(50); file_ && ::flock(file_.get(), operation | LOCK_NB) != 0;) {
    if (errno != EWOULDBLOCK && errno != EINTR) {
      throw_errno("cannot lock {}", path_);
    }
    if (impatient_ || waiting.elapsed() > lock_time_limit) {
      impatient_ = true;
      throw Error("another process keeps {} locked", path_);
    }

    std::this_thread::sleep_for(pause);
    pause = std::min(2 * pause, Duration(2000));
  }
  impatient_ = false;
}

void LockFile::unlock() const {
  ::flock(file_.get(), LOCK_UN);
}

bool LockFile::has_sealed(const FileStatus& data) const {
  Checksum found{};
  read_at(file_.get(), found, 0);
  return data.size > 0 && found == seal_for(data);
}

void LockFile::seal(const FileStatus& data) const {
  const Checksum seal = seal_for(data);
  if (::pwrite(file_.get(), seal.data(), seal.size(), 0) < 0) {
    diagnose("cannot write {}, so the next write rebuilds the index", path_);
  }
}

}  // namespace assay
