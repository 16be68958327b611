#include "orchestrator/fleet/tree/contents.hpp"

#include <fcntl.h>

#include <cstdio>

#include "support/files.hpp"

namespace assay {

ContentFolder::ContentFolder(std::string path) : path_(std::move(path)) {
  make_folders(path_);
}

void ContentFolder::append(std::string_view piece) {
  if (!draft_) {
    draft_ = Descriptor::open(draft_path_, O_WRONLY | O_CREAT | O_EXCL);
  }
  hash_.add(piece);
  write_all(draft_.get(), piece);
}

void ContentFolder::finish() {
  append({});
  draft_.close();

  const std::string path = path_of(std::exchange(hash_, {}).finish());
  if (::rename(draft_path_.c_str(), path.c_str()) != 0) {
    throw_errno("cannot write {}", path);
  }
}

std::string ContentFolder::path_of(const Digest& content) const {
  return path_ + '/' + content.hex();
}

std::optional<Digest> send_content(int root, const std::string& path, const StepSink& sink, ContentFolder* copy) {
  const Descriptor file(::openat(root, path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  if (!file && (errno == EMFILE || errno == ENFILE)) {
    throw_errno("cannot open {}", path);
  }
  if (!file || status_of("", file.get()).kind != FileKind::file) {
    return std::nullopt;
  }

  Sha256 hash;
  read_pieces(file.get(), [&](std::string_view piece) {
    hash.add(piece);
    sink(StepRecord::piece, piece);
    if (copy != nullptr) {
      copy->append(piece);
    }
  });

  sink(StepRecord::end_of_content, {});
  if (copy != nullptr) {
    copy->finish();
  }
  return hash.finish();
}

}  // namespace assay
