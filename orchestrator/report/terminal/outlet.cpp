#include "orchestrator/report/terminal/outlet.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "support/descriptor.hpp"
#include "support/error.hpp"

namespace assay {
namespace {

constexpr std::size_t outlet_direct_size = 16384;
constexpr std::size_t outlet_buffer_size = 65536;

/// A larger pipe means fewer switches between us and its reader. It counts against the user's quota, so only an outlet
/// that has carried this much asks for it.
constexpr int large_pipe_size = 1 << 20;

}  // namespace

void FileOutlet::write(std::string_view bytes) {
  const bool direct = bytes.size() >= outlet_direct_size;
  if (direct || buffer_.size() + bytes.size() > outlet_buffer_size) {
    FileOutlet::flush();
  }

  if (direct) {
    send(bytes);
  } else {
    buffer_ += bytes;
  }
}

void FileOutlet::flush() {
  send(buffer_);
  buffer_.clear();
}

void FileOutlet::check() const {
  const bool reader_has_gone = failure_ == EPIPE || failure_ == ECONNRESET || failure_ == EIO;
  if (failure_ != 0 && !reader_has_gone) {
    throw SystemError(
        failure_, descriptor_ == STDERR_FILENO ? "cannot write to standard error" : "cannot write to standard output");
  }
}

void FileOutlet::send(std::string_view bytes) {
  if (failure_ != 0) {
    return;
  }
  if (sent_ < large_pipe_size && sent_ + bytes.size() >= large_pipe_size) {
    ::fcntl(descriptor_, F_SETPIPE_SZ, large_pipe_size);
  }
  sent_ += bytes.size();

  try {
    write_all(descriptor_, bytes);
  } catch (const SystemError& error) {
    failure_ = error.code();
  }
}

}  // namespace assay
