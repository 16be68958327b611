#include "stores/cache/claims.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "support/digest.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace assay {
namespace {

/// Linux has no larger process id.
constexpr unsigned process_bits = 22;

struct flock lock_on(const std::string& job, short type) {
  static const pid_t process = ::getpid();
  const std::uint64_t start = (quick_hash(job) >> (process_bits + 3)) << (process_bits + 1);
  return {.l_type = type, .l_whence = SEEK_SET, .l_start = static_cast<off_t>(start), .l_len = process};
}

bool is_stopped(pid_t process) {
  try {
    const std::string status = read_file(fmt::format("/proc/{}/stat", process));
    return std::string_view(status).substr(status.rfind(')') + 1).starts_with(" T");
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

Claims::Claims(const std::string& root) : root_(Descriptor::open(root, O_RDONLY | O_DIRECTORY)) {}

/// A folder takes only shared locks. So each run locks first and then looks for a other: of two at once, both may step
/// back and try again, but never can both go on.
std::optional<OtherRun> Claims::take(const std::string& job) const {
  const struct flock ours = lock_on(job, F_RDLCK);
  struct flock other = lock_on(job, F_WRLCK);
  if (::fcntl(root_.get(), F_OFD_SETLK, &ours) != 0 || ::fcntl(root_.get(), F_OFD_GETLK, &other) != 0 ||
      other.l_type == F_UNLCK) {
    return std::nullopt;
  }

  release(job);
  const auto process = static_cast<pid_t>(other.l_len);
  return OtherRun{process, is_stopped(process)};
}

void Claims::release(const std::string& job) const {
  const struct flock none = lock_on(job, F_UNLCK);
  ::fcntl(root_.get(), F_OFD_SETLK, &none);
}

}  // namespace assay
