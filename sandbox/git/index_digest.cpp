// Reads git's index as gitformat-index(5) describes it, in versions 2 to 4.
#include <cctype>
#include <optional>

#include "sandbox/work_tree.hpp"
#include "support/error.hpp"
#include "support/file_status.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"

namespace assay {
namespace {

constexpr std::string_view index_separator("\0", 1);

class IndexReader {
 public:
  IndexReader(std::string_view bytes, std::size_t id_size) : rest_(bytes), id_size_(id_size) {}

  /// Absent if the bytes are no index with object names of this size.
  std::optional<Digest> digest() {
    const bool signed_right = take(4) == "DIRC";
    version_ = number(4);
    intact_ = intact_ && signed_right && version_ >= 2 && version_ <= 4;

    for (std::uint32_t count = number(4); count > 0 && intact_; --count) {
      add_entry();
    }
    hash_.add(index_separator);
    while (rest_.size() > id_size_ && intact_) {
      add_extension();
    }
    return intact_ && rest_.size() == id_size_ ? std::optional(hash_.finish()) : std::nullopt;
  }

 private:
  std::string_view take(std::size_t size) {
    intact_ = intact_ && size <= rest_.size();
    const std::string_view bytes = rest_.substr(0, size);
    rest_.remove_prefix(bytes.size());
    return bytes;
  }

  std::uint32_t number(std::size_t size) {
    std::uint32_t value = 0;
    for (const char byte : take(size)) {
      value = (value << 8U) | static_cast<unsigned char>(byte);
    }
    return value;
  }

  /// Version 4 starts each name with how much of the last one to drop.
  void shorten_name() {
    std::uint32_t byte = number(1);
    std::size_t dropped = byte & 0x7fU;
    while ((byte & 0x80U) != 0) {
      byte = number(1);
      dropped = ((dropped + 1) << 7U) | (byte & 0x7fU);
    }
    intact_ = intact_ && dropped <= name_.size();
    name_.resize(intact_ ? name_.size() - dropped : 0);
  }

  void add_entry() {
    constexpr std::uint32_t length_mask = 0xfff;
    constexpr std::uint32_t extended = 0x4000;
    const std::size_t start = rest_.size();

    take(24);  // Two times, the device and the inode.
    const std::string_view mode = take(4);
    take(12);  // Owner, group and size.
    const std::string_view id = take(id_size_);
    const std::uint32_t flags = number(2);
    const std::uint32_t more_flags = (flags & extended) != 0 ? number(2) : 0;

    if (version_ == 4) {
      shorten_name();
    } else {
      name_.clear();
    }
    name_ += take(rest_.find('\0'));
    take(version_ == 4 ? 1 : 8 - ((start - rest_.size()) % 8));

    intact_ = intact_ && std::min<std::size_t>(name_.size(), length_mask) == (flags & length_mask);
    hash_.add(fmt::format("{} {} {}", flags & ~extended, more_flags, name_)).add(index_separator).add(mode).add(id);
  }

  /// An extension with a capital is one of git's own caches, bar the record of resolved conflicts.
  void add_extension() {
    const std::string_view name = take(4);
    const std::string_view data = take(number(4));
    if (std::isupper(static_cast<unsigned char>(name.front())) == 0 || name == "REUC") {
      hash_.add(name).add(sha256(data).view());
    }
  }

  std::string_view rest_;
  std::size_t id_size_;
  std::uint32_t version_ = 0;
  bool intact_ = true;
  std::string name_;
  Sha256 hash_;
};

}  // namespace

bool is_git_index(std::string_view path) {
  const auto beside = [&](std::string_view name) { return status_of(join_path(parent_path(path), name)).exists(); };
  return path.ends_with("/index") && beside("HEAD") && (beside("objects") || beside("commondir"));
}

Digest git_index_digest(const std::string& path) {
  const std::string bytes = read_file(path);

  // The header does not say whether objects are named by SHA-1 or by SHA-256, and only one of them adds up.
  for (const std::size_t id_size : {20, 32}) {
    if (const auto digest = IndexReader(bytes, id_size).digest()) {
      return *digest;
    }
  }
  return sha256(bytes);
}

}  // namespace assay
