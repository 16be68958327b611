#include "sandbox/checkout/tracked_files.hpp"

#include <sys/stat.h>

#include "sandbox/content_digest.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"
#include "support/paths.hpp"

namespace assay {
namespace {

constexpr std::size_t tracked_files_grain = 256;

}  // namespace

TrackedFiles::TrackedFiles(const Checkout& checkout) : checkout_(&checkout), notes_(checkout.entries.size()) {
  const std::int64_t now = wall_clock_ns();

  parallel_for(notes_.size(), tracked_files_grain, [&](std::size_t begin, std::size_t end) {
    for (std::size_t index = begin; index < end; ++index) {
      const std::string path = join_path(checkout.top, checkout.entries[index].path);
      const FileStatus status = status_of(path);
      notes_[index] = {status, !status.is_fresh(now), content_digest(path, status)};
    }
  });
}

bool TrackedFiles::is_unchanged(std::size_t index) const {
  const Note& note = notes_[index];
  const std::string path = join_path(checkout_->top, checkout_->entries[index].path);
  const FileStatus status = status_of(path);

  if (note.status_is_proof && status == note.status) {
    return true;
  }
  if (status.kind != note.status.kind || (status.mode & S_IXUSR) != (note.status.mode & S_IXUSR)) {
    return false;
  }

  try {
    return content_digest(path, status) == note.content;
  } catch (const Error&) {
    return false;
  }
}

std::vector<std::string> TrackedFiles::changed() const {
  std::vector<std::uint8_t> unchanged(notes_.size());
  parallel_for(notes_.size(), tracked_files_grain, [&](std::size_t begin, std::size_t end) {
    for (std::size_t index = begin; index < end; ++index) {
      unchanged[index] = is_unchanged(index) ? 1 : 0;
    }
  });

  std::vector<std::string> paths;
  for (std::size_t index = 0; index < unchanged.size(); ++index) {
    if (unchanged[index] == 0) {
      paths.push_back(checkout_->entries[index].path);
    }
  }
  return paths;
}

}  // namespace assay
