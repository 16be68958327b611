#include "stores/cache/claims.hpp"

#include <fcntl.h>

#include <cerrno>

#include "support/digest.hpp"
#include "support/paths.hpp"

namespace assay {

Claims::Claims(const std::string& folder, std::string root)
    : file_(Descriptor::open(join_path(folder, "claims.lock"), O_RDWR | O_CREAT)), root_(std::move(root)) {}

bool Claims::take(const std::string& job) const {
  return set(job, F_WRLCK) || (errno != EAGAIN && errno != EACCES);
}

void Claims::release(const std::string& job) const {
  static_cast<void>(set(job, F_UNLCK));
}

bool Claims::set(const std::string& job, short type) const {
  const auto byte = static_cast<off_t>(quick_hash(job, quick_hash(root_)) >> 2U);
  const struct flock range{.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
  return ::fcntl(file_.get(), F_OFD_SETLK, &range) == 0;
}

}  // namespace assay
