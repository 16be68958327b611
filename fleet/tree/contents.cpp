#include "fleet/tree/contents.hpp"

#include <fcntl.h>

#include "support/files.hpp"

namespace assay {

ContentFolder::ContentFolder(std::string path)
    : path_(std::move(path)), arriving_{.pack = decode<std::uint64_t>(random_bytes(sizeof(std::uint64_t)))} {
  make_folders(path_);
}

std::string ContentFolder::path_of(const ContentPlace& place) const {
  return fmt::format("{}/pack-{:x}", path_, place.pack);
}

void ContentFolder::append(std::string_view piece) {
  if (!pack_) {
    pack_ = Descriptor::open(path_of(arriving_), O_WRONLY | O_CREAT | O_EXCL);
  }

  hash_.add(piece);
  write_all(pack_.get(), piece);
  arriving_.size += piece.size();
}

void ContentFolder::finish() {
  arriving_.content = std::exchange(hash_, {}).finish();
  places_.emplace(arriving_.content, arriving_);
  added_.push_back(arriving_);
  arriving_.offset += std::exchange(arriving_.size, 0);
}

void ContentFolder::learn(const std::vector<ContentPlace>& places) {
  for (const ContentPlace& place : places) {
    places_.emplace(place.content, place);
  }
}

void ContentFolder::copy_to(int file, const Digest& content) const {
  const auto found = places_.find(content);
  if (found == places_.end()) {
    throw Error("its content did not arrive");
  }

  if (const ContentPlace& place = found->second; place.size > 0) {
    copy_range(Descriptor::open(path_of(place), O_RDONLY).get(), place.offset, place.size, file);
  }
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
