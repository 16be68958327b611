#include "fleet/digest_memo.hpp"

#include "sandbox/content_digest.hpp"

namespace assay {

std::optional<Digest> DigestMemo::content_of(const std::string& path, const FileStatus& status) {
  std::unique_lock lock(mutex_);
  if (const auto known = known_.find(path); known != known_.end() && known->second.stamp == stamp_of(status)) {
    return known->second.content;
  }
  lock.unlock();

  Known fresh{lasting_stamp(status, wall_clock_ns())};
  try {
    fresh.content = content_digest(path, status);
  } catch (const Error&) {
    return std::nullopt;
  }

  lock.lock();
  known_[path] = fresh;
  return fresh.content;
}

std::string DigestMemo::save() {
  const std::scoped_lock lock(mutex_);
  Encoder encoder;
  for (const auto& [path, known] : known_) {
    encoder(path, known.stamp, known.content);
  }
  return encoder.take();
}

void DigestMemo::load(std::string_view saved) {
  const std::scoped_lock lock(mutex_);
  for (Decoder decoder(saved); !decoder.done();) {
    std::string path;
    Known known;
    decoder(path, known.stamp, known.content);
    known_.emplace_hint(known_.end(), std::move(path), known);
  }
}

}  // namespace assay
