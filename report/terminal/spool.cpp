#include "report/terminal/spool.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "support/digest.hpp"
#include "support/encoding.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"

namespace assay {
namespace {

constexpr std::size_t spool_memory = 1 << 20;

/// A segment starts with the offset of its job's next one, and its own length.
constexpr std::size_t segment_header_size = 2 * sizeof(std::uint64_t);

Descriptor open_spool_file() {
  const std::string path = join_path(system_temporary_folder(), "assay-output-" + random_hex(8));
  Descriptor file = Descriptor::open(path, O_RDWR | O_CREAT | O_EXCL, 0600);
  ::unlink(path.c_str());
  return file;
}

void write_spool(const Descriptor& file, std::uint64_t offset, std::string_view bytes) {
  ::lseek(file.get(), static_cast<off_t>(offset), SEEK_SET);
  write_all(file.get(), bytes);
}

std::string read_spool(const Descriptor& file, std::uint64_t offset, std::size_t size) {
  std::string bytes(size, '\0');
  bytes.resize(read_at(file.get(), bytes, offset));
  return bytes;
}

void read_held_records(std::string_view records, const Spool::Reader& read) {
  std::optional<Stream> stream;
  std::string bytes;
  for (Decoder decoder(records); !decoder.done();) {
    decoder(stream, bytes);
    read(stream, bytes);
  }
}

}  // namespace

bool Spool::hold(JobIndex job, std::optional<Stream> stream, std::string_view bytes) {
  const std::string record = encode(stream, bytes);
  held_[job].newest += record;
  in_memory_ += record.size();
  if (in_memory_ <= spool_memory) {
    return true;
  }

  try {
    for (auto& [index, held] : held_) {
      spill(held);
    }
    return true;
  } catch (const SystemError&) {
    return false;
  }
}

void Spool::spill(Held& held) {
  if (held.newest.empty()) {
    return;
  }
  if (!file_) {
    file_ = open_spool_file();
  }

  const std::uint64_t size = held.newest.size();
  write_spool(file_, file_size_, encode(std::uint64_t{0}, size));
  write_spool(file_, file_size_ + segment_header_size, held.newest);
  if (held.segments > 0) {
    write_spool(file_, held.last, encode(file_size_));
  }

  held.first = held.segments++ == 0 ? file_size_ : held.first;
  held.last = file_size_;
  file_size_ += segment_header_size + size;
  in_memory_ -= size;
  std::string().swap(held.newest);
}

void Spool::take(JobIndex job, const Reader& read) {
  const auto node = held_.extract(job);
  if (node.empty()) {
    return;
  }
  const Held& held = node.mapped();
  in_memory_ -= held.newest.size();

  std::uint64_t offset = held.first;
  for (std::uint64_t segment = 0; segment < held.segments; ++segment) {
    std::uint64_t next = 0;
    std::uint64_t size = 0;
    const std::string header = read_spool(file_, offset, segment_header_size);
    Decoder{header}(next, size);
    if (read) {
      read_held_records(read_spool(file_, offset + segment_header_size, size), read);
    }

    // The disk gets its room back even if some other job never lets the file go.
    ::fallocate(file_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset),
                static_cast<off_t>(segment_header_size + size));
    offset = next;
  }

  if (read) {
    read_held_records(held.newest, read);
  }
  if (held_.empty()) {
    file_.close();
    file_size_ = 0;
  }
}

void Spool::discard(JobIndex job) {
  take(job, {});
}

}  // namespace assay
