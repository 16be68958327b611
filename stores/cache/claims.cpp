#include "stores/cache/claims.hpp"

#include <fcntl.h>

#include "support/digest.hpp"

namespace assay {
namespace {

struct flock lock_on(const std::string& job, short type) {
  return {.l_type = type, .l_whence = SEEK_SET, .l_start = static_cast<off_t>(quick_hash(job) >> 2U), .l_len = 1};
}

}  // namespace

Claims::Claims(const std::string& root) : root_(Descriptor::open(root, O_RDONLY | O_DIRECTORY)) {}

/// A folder takes only shared locks. So each run locks first and then looks for a rival: of two at once, both may step
/// back and try again, but never can both go on.
bool Claims::take(const std::string& job) const {
  const struct flock ours = lock_on(job, F_RDLCK);
  struct flock rival = lock_on(job, F_WRLCK);
  if (::fcntl(root_.get(), F_OFD_SETLK, &ours) != 0 || ::fcntl(root_.get(), F_OFD_GETLK, &rival) != 0 ||
      rival.l_type == F_UNLCK) {
    return true;
  }

  release(job);
  return false;
}

void Claims::release(const std::string& job) const {
  const struct flock none = lock_on(job, F_UNLCK);
  ::fcntl(root_.get(), F_OFD_SETLK, &none);
}

}  // namespace assay
